// Runs in the terminal client, and shows the bridge's notices as toasts, which no model sees.

/** @import { TuiContext } from "./opencode.d.ts" */

export default {
  id: "jev-lens.tui",
  /** @param {TuiContext} ctx */
  setup: (ctx) =>
    ctx.data.on("rpc.jev-lens.notice", ({ data: { message, directory } }) => {
      const isOurs = !ctx.location || ctx.location.directory === directory;
      if (isOurs) ctx.ui.toast.show({ message, duration: 10_000 });
    }),
};
