import { connection } from "./core/api.js";
import { render } from "./core/dom.js";
import { keepWatched } from "./core/poll.js";
import { drawWith, focusSoon } from "./core/redraw.js";
import { followAlias } from "./shell/aliases.js";
import { frame } from "./shell/frame.js";
import { adoptLinkedToken, tokenGate } from "./shell/token.js";

adoptLinkedToken();
followAlias();

drawWith(() => {
  try {
    render(document.body, [connection.needsToken ? tokenGate() : frame()]);
  } finally {
    keepWatched();
  }
});

addEventListener("hashchange", () => {
  adoptLinkedToken();
  followAlias();
  focusSoon("view");
  queueMicrotask(() => scrollTo(0, 0));
});
