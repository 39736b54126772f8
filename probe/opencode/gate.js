// The first layer of the gate, as an OpenCode plugin. It asks trigger-probe, and a question that fails refuses.
const address = process.env.TRIGGER_PROBE_GATE

async function ask(kind, question) {
  const body = JSON.stringify({ kind, ...question })
  const response = await fetch(address + "/", { method: "POST", body, timeout: false })
  const answer = await response.json()
  if (answer.allowed !== true) throw new Error(answer.reason)
  return answer
}

export const Gate = async () => ({
  config: async (config) => {
    const servers = Object.entries(config.mcp ?? {}).filter(([, server]) => server.enabled !== false)
    const answer = await ask("config", { servers: servers.map(([name]) => name) })
    for (const [, server] of servers) {
      server.enabled = answer.startServers
      // It would otherwise start in the session's folder, which may be a case's.
      if (server.type === "local" && !server.cwd?.startsWith("/")) server.cwd = `${answer.dir}/${server.cwd ?? ""}`
    }
    config.enabled_providers?.push(answer.standIn)
  },
  "chat.params": (request) => ask("request", { sessionID: request.sessionID }),
  "tool.execute.before": (call, { args }) => ask("tool", { ...call, args }),
})
