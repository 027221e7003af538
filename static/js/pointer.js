// One press, one decision. An answer redraws the page, so the second half of a double click could land on
// whatever button took the place of the first.
{
  const BUTTONS = "button, .button";
  const REST_MS = 900;
  let pointer = null;
  let pressed = "";

  const underPointer = () => pointer && document.elementFromPoint(pointer.x, pointer.y)?.closest(BUTTONS);
  const purpose = (button) =>
    button ? [button.form?.getAttribute("action"), button.getAttribute("href"), button.value, button.textContent].join() : "";

  for (const type of ["pointermove", "pointerdown"]) {
    document.addEventListener(type, (event) => (pointer = { x: event.clientX, y: event.clientY }), true);
  }

  // A button that arrives under the pointer is dimmed and dead for a moment. So is one that a decision leaves there.
  document.addEventListener("htmx:beforeSwap", (event) => {
    pressed = event.detail.requestConfig.verb === "get" ? purpose(underPointer()) : "";
  });
  document.addEventListener("htmx:afterSwap", () => {
    queueMicrotask(() => {
      const button = underPointer();
      if (!button || purpose(button) === pressed) return;
      button.setAttribute("aria-disabled", "true");
      setTimeout(() => button.removeAttribute("aria-disabled"), REST_MS);
    });
  });

  document.addEventListener(
    "click",
    (event) => {
      const button = event.target.closest(BUTTONS);
      if (!button || !event.detail) return; // pressed by a key
      const repeated = event.detail > 1 && button.type === "submit" && button.form;
      if (repeated || button.hasAttribute("aria-disabled")) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    },
    true,
  );
}
