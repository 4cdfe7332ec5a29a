// okf for pi. It stands alone, since the host loads it from the project.
import { execFile } from "node:child_process";

const ACTOR = "pi";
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

const SERVER = ["mcp", "--actor", "pi"];
const PASSING = ["indexing", "rebuilding", "syncing", "busy"];
const JOBS = {
  status: ["status"],
  sync: ["sync"],
  rebuild: ["sync", "--rebuild"],
  init: ["init"],
  doctor: ["doctor"],
};

export default function (pi) {
  let note = "";
  let timer;
  let isOpen = false;

  const session = (ctx) => ({ cwd: ctx.cwd, session_id: ctx.sessionManager.getSessionId() });

  /** Never awaited: on a large repository, finding out takes seconds. */
  async function showState(ctx, mayHaveStartedSync = false) {
    if (!isOpen || !ctx.hasUI) return;
    const state = (await okf(["status", "--json"], ctx.cwd, "", 120_000))?.state ?? "unavailable";
    if (!isOpen) return;
    ctx.ui.setStatus("okf", `okf: ${state}`);
    clearTimeout(timer);
    if (PASSING.includes(state) || (mayHaveStartedSync && state !== "clean")) {
      timer = setTimeout(() => showState(ctx), 3000).unref();
    }
  }

  pi.registerMcpServer("okf", { command: "okf", args: SERVER, exposure: "direct" });

  pi.on("session_start", async (_event, ctx) => {
    isOpen = true;
    const named = process.env.OKF_ACTOR;
    if (!named || named.startsWith("human:")) process.env.OKF_ACTOR = ACTOR;
    note = await hook("session-start", session(ctx));
    void showState(ctx, true);
  });

  pi.on("session_compact", async (_event, ctx) => {
    note = await hook("session-start", { ...session(ctx), source: "compact" });
  });

  pi.on("session_shutdown", () => {
    isOpen = false;
    clearTimeout(timer);
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const pack = prompt ? await hook("prompt", { ...session(ctx), prompt }) : "";
    const content = [note, pack].filter(Boolean).join("\n\n");
    note = "";
    if (content) return { message: { customType: "okf", content, display: false } };
  });

  pi.on("tool_result", async ({ toolName, input, isError, content }, ctx) => {
    if (isError || !["edit", "write"].includes(toolName)) return;
    const text = await hook("post-edit", { ...session(ctx), tool_input: { path: input.path } });
    if (text) return { content: [...content, { type: "text", text }] };
  });

  pi.on("agent_end", (_event, ctx) => void showState(ctx));

  pi.registerCommand("okf", {
    description: `The knowledge graph: ${Object.keys(JOBS).join(", ")}`,
    handler: async (args, ctx) => {
      const name = args.trim() || "status";
      if (!Object.hasOwn(JOBS, name)) return ctx.ui.notify(`Use /okf ${Object.keys(JOBS).join("|")}`, "error");
      const { stdout, stderr, code } = await pi.exec("okf", JOBS[name], { cwd: ctx.cwd });
      ctx.ui.notify((stdout + stderr).trim() || "okf is not on PATH", code ? "error" : "info");
      void showState(ctx);
    },
  });
}
