// Written by `sayso init`; `sayso init --remove` deletes it. Passes OpenCode's events to sayso-hook.
import { spawnSync } from "node:child_process"

const LAUNCH = __LAUNCH__
const SECONDS = __SECONDS__
const READERS = new Set(["read", "grep", "glob", "list", "webfetch", "websearch", "todowrite", "question", "skill"])

export const Sayso = async ({ client, directory }) => {
  // `opencode run` exits once the session is idle, so there the agent cannot be sent back to work.
  const live = !process.argv.includes("run")
  const briefings = new Map()
  const messages = new Map()
  const subagents = new Set()

  // Synchronous, so that a stop is recorded before OpenCode exits.
  const hook = (moment, payload) => {
    const done = spawnSync("/bin/sh", ["-c", LAUNCH[moment]], {
      cwd: directory,
      input: JSON.stringify({ ...payload, cwd: directory }),
      encoding: "utf8",
      timeout: SECONDS[moment] * 1000,
    })
    if (done.status === 0) return JSON.parse(done.stdout || "{}")
    const reason = `sayso-hook failed; a person can run \`sayso status\`. ${done.stderr || done.error || ""}`
    return { decision: "deny", reason, systemMessage: reason }
  }

  const show = ({ systemMessage: message }) => {
    if (!message) return
    if (live) client.tui.showToast({ body: { message, variant: "info", duration: 15000 } }).catch(() => {})
    else console.error(message)
  }

  const start = (sessionID) => {
    if (!briefings.has(sessionID) && !subagents.has(sessionID)) {
      const reply = hook("start", { type: "session.created", properties: { sessionID } })
      briefings.set(sessionID, reply.additionalContext)
      show(reply)
    }
    return briefings.get(sessionID)
  }

  const stop = async (event, id) => {
    const reply = hook("stop", { ...event, text: messages.get(id), live })
    messages.delete(id)
    show(reply)
    if (reply.decision === "block")
      await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: reply.reason }] } })
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const briefing = sessionID && start(sessionID)
      if (briefing) output.system.push(briefing)
    },
    "chat.message": async ({ sessionID }) => {
      if (!subagents.has(sessionID)) hook("prompt", { type: "chat.message", properties: { sessionID } })
    },
    "tool.execute.before": async (input, output) => {
      if (READERS.has(input.tool)) return
      const reply = hook("before", { input, output })
      if (reply.decision === "deny") throw new Error(reply.reason)
    },
    "tool.execute.after": async (input, output) => {
      if (READERS.has(input.tool)) return
      const reply = hook("after", { input, output })
      if (reply.additionalContext) output.output += `\n\n${reply.additionalContext}`
      show(reply)
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      messages.set(sessionID, text)
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID
      if (event.type === "session.created" && event.properties.info?.parentID) subagents.add(id)
      else if (event.type === "session.created") start(id)
      // With no closing text the person interrupted it, and wants no more work.
      else if (event.type === "session.idle" && !subagents.has(id) && messages.has(id)) await stop(event, id)
      else if (event.type === "session.error") messages.delete(id)
    },
  }
}
