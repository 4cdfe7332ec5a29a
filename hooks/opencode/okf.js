// okf for OpenCode. It stands alone, since the host loads it from the project.
import { execFile } from "node:child_process";

const ACTOR = "opencode";
const HOOK_FLAGS = [];

/** okf's JSON reply, or nothing if it has none, fails or is late. */
function okf(words, cwd, input, timeout) {
  return new Promise((resolve) => {
    const child = execFile("okf", words, { cwd, timeout, windowsHide: true }, (_error, stdout) => {
      try {
        resolve(JSON.parse(stdout));
      } catch {
        resolve(undefined);
      }
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

async function hook(event, payload) {
  const words = ["hook", event, "--actor", ACTOR, ...HOOK_FLAGS];
  const reply = await okf(words, payload.cwd, JSON.stringify(payload), 10_000);
  return reply?.hookSpecificOutput?.additionalContext ?? "";
}

export const Okf = async ({ directory: cwd }) => {
  const sources = new Map(); // for each session: how it began, or null once it has had the note

  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") sources.set(event.properties.sessionID, "compact");
    },

    "shell.env": async (_input, output) => {
      const named = output.env.OKF_ACTOR ?? process.env.OKF_ACTOR;
      if (!named || named.startsWith("human:")) output.env.OKF_ACTOR = ACTOR;
    },

    "chat.message": async ({ sessionID }, output) => {
      const session = { cwd, session_id: sessionID };
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const source = sources.get(sessionID);
      sources.set(sessionID, null);
      const note = source === null ? "" : await hook("session-start", { ...session, source });
      const pack = await hook("prompt", { ...session, prompt: typed.map((part) => part.text).join("\n") });
      const text = [note, pack].filter(Boolean).join("\n\n");
      if (!text) return;
      const id = `${output.parts.at(-1).id}okf`;
      output.parts.push({ id, sessionID, messageID: output.message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (!["write", "edit", "apply_patch"].includes(tool)) return;
      const text = await hook("post-edit", { cwd, session_id: sessionID, tool_input: args });
      if (text) output.output += `\n\n${text}`;
    },
  };
};
