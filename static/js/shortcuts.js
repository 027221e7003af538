// J and K move between proposals. The other keys press a button of the focused one, so none acts on an unchosen one.
document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const cards = [...document.querySelectorAll("[data-shortcuts]")];
  const focused = event.target.closest("[data-shortcuts]");

  if (key === "j" || key === "k") {
    cards[focused ? cards.indexOf(focused) + (key === "j" ? 1 : -1) : 0]?.focus();
    return;
  }
  const control = focused?.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control || event.repeat) return;
  event.preventDefault();
  control.click();
  control.closest("details")?.querySelector("textarea").focus();
});

// After a decision, the proposal that moves into its place is the chosen one.
{
  const cards = () => [...document.querySelectorAll("[data-shortcuts]")];
  let decided = null;
  let place = 0;
  document.addEventListener("htmx:beforeRequest", (event) => {
    decided = event.target.closest("[data-shortcuts]");
    place = cards().indexOf(decided);
  });
  document.addEventListener("htmx:afterSettle", () => {
    if (decided && !decided.isConnected) (cards()[place] ?? cards().at(-1))?.focus();
  });
}
