import { connection } from "./core/api.js";
import { render } from "./core/dom.js";
import { keepWatched } from "./core/poll.js";
import { drawWith, focusSoon } from "./core/redraw.js";
import { frame } from "./shell/frame.js";
import { tokenGate } from "./shell/token.js";

drawWith(() => {
  try {
    render(document.body, [connection.needsToken ? tokenGate() : frame()]);
  } finally {
    keepWatched();
  }
});

addEventListener("hashchange", () => {
  focusSoon("view");
  queueMicrotask(() => scrollTo(0, 0));
});
