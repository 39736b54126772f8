package probe

import (
	"cmp"
	"context"
	"slices"
)

// Renamed returns a launcher in whose listing and runs some skills go by other names, so that CLIs which name one
// skill differently can be compared. The map leads from a CLI's name to the new one, and replaces any earlier map.
func Renamed(launcher Launcher, names map[string]string) Launcher {
	if earlier, ok := launcher.(*renamedLauncher); ok {
		launcher = earlier.Launcher
	}
	if len(names) == 0 {
		return launcher
	}
	return &renamedLauncher{launcher, names}
}

type renamedLauncher struct {
	Launcher
	names map[string]string
}

func (l *renamedLauncher) Listing() *Listing {
	listing := *l.Launcher.Listing()
	listing.Skills = slices.Clone(listing.Skills)
	for i, entry := range listing.Skills {
		listing.Skills[i].Name = cmp.Or(l.names[entry.Name], entry.Name)
	}
	return &listing
}

func (l *renamedLauncher) Start(ctx context.Context, folder *Folder) (Session, error) {
	session, err := l.Launcher.Start(ctx, folder)
	if err != nil {
		return nil, err
	}
	return &renamedSession{session, l.names}, nil
}

type renamedSession struct {
	Session
	names map[string]string
}

func (s *renamedSession) Run(ctx context.Context, prompt Prompt, observer *Observer) {
	observer.renamed = s.names
	s.Session.Run(ctx, prompt, observer)
}
