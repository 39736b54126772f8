package batch

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"trigger-probe/probe"
)

// launched is a variant whose CLI has been asked what it lists.
type launched struct {
	Variant
	workspace *probe.Workspace
	launcher  probe.Launcher
}

// launchers holds one for each variant. Those of one CLI share a workspace, so their prompts have the same paths.
type launchers struct {
	all      []*launched
	releases []func()
}

func (l *launchers) prepare(ctx context.Context, variants []Variant) error {
	workspaces := map[probe.Driver]*probe.Workspace{}
	for _, v := range variants {
		if workspaces[v.Env.Driver] == nil {
			workspace, release, err := v.Env.openWorkspace()
			if err != nil {
				return v.failed(err)
			}
			workspaces[v.Env.Driver] = workspace
			l.releases = append(l.releases, release)
		}
		l.all = append(l.all, &launched{Variant: v, workspace: workspaces[v.Env.Driver]})
	}
	return l.each(func(v *launched) (err error) {
		v.launcher, err = v.Env.Driver.Prepare(ctx, v.workspace, v.Env.Options)
		return err
	})
}

func (l *launchers) activate(ctx context.Context) error {
	return l.each(func(v *launched) error { return v.launcher.Activate(ctx) })
}

// each takes a step in every variant: for different CLIs at once, and for one CLI's variants in their order.
func (l *launchers) each(step func(*launched) error) error {
	byWorkspace := map[*probe.Workspace][]*launched{}
	for _, v := range l.all {
		byWorkspace[v.workspace] = append(byWorkspace[v.workspace], v)
	}
	var group errgroup.Group
	for _, variants := range byWorkspace {
		group.Go(func() error {
			for _, v := range variants {
				if err := step(v); err != nil {
					return v.failed(err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (l *launchers) byName() map[string]probe.Launcher {
	byName := map[string]probe.Launcher{}
	for _, v := range l.all {
		byName[v.Name] = v.launcher
	}
	return byName
}

func (l *launchers) listings() []*probe.Listing {
	var listings []*probe.Listing
	for _, v := range l.all {
		listings = append(listings, v.launcher.Listing())
	}
	return listings
}

func (l *launchers) close() {
	l.all = slices.DeleteFunc(l.all, func(v *launched) bool { return v.launcher == nil })
	_ = l.each(func(v *launched) error {
		v.launcher.Close()
		return nil
	})
	for _, release := range l.releases {
		release()
	}
}

// Inspect says what the model would be shown in each variant. It calls no model, and starts nothing of the user's.
func Inspect(ctx context.Context, variants []Variant) ([]*probe.Listing, error) {
	var l launchers
	defer l.close()
	if err := l.prepare(ctx, variants); err != nil {
		return nil, err
	}
	return l.listings(), nil
}
