// What a person has typed, ticked or chosen outlasts a redraw, until its own form is accepted.
{
  const FIELDS = "#content :is(textarea, select, input:not([type=hidden]))";
  let kept = [];
  let sent = null;
  let composing = false;

  const isTick = (field) => field.type === "checkbox" || field.type === "radio";
  const address = (field) => [field.form?.getAttribute("action"), field.name, isTick(field) ? field.value : ""].join();

  function isChanged(field) {
    if (isTick(field)) return field.checked !== field.defaultChecked;
    if (field.tagName !== "SELECT") return field.value !== field.defaultValue;
    return field.selectedIndex !== Math.max([...field.options].findIndex((option) => option.defaultSelected), 0);
  }

  // Several forms can post to one address, and then only their hidden fields tell them apart.
  function successor(old) {
    const alike = [...document.querySelectorAll(FIELDS)].filter((field) => address(field) === address(old));
    const hidden = (field) => [...(field.form?.querySelectorAll("[type=hidden]:not([name^=csrf])") ?? [])].map((one) => one.value).join();
    return alike.length > 1 ? alike.find((field) => hidden(field) === hidden(old)) : alike[0];
  }

  function carryOver({ old, focused }, field) {
    if (isChanged(old)) {
      const property = isTick(old) ? "checked" : old.type === "file" ? "files" : "value";
      field[property] = old[property];
    }
    field.closest("details")?.setAttribute("open", "");
    if (!focused) return;
    field.focus({ preventScroll: true });
    if (old.selectionStart != null) field.setSelectionRange(old.selectionStart, old.selectionEnd);
  }

  function handBack(old) {
    const toast = document.getElementById("typing-toast").content.firstElementChild.cloneNode(true);
    toast.querySelector("textarea").value = old.value;
    document.getElementById("toasts").append(toast);
  }

  document.addEventListener("compositionstart", () => (composing = true));
  document.addEventListener("compositionend", () => (composing = false));

  // Nothing carries over the half-typed syllables of an input method, so a page that follows progress waits for them.
  document.addEventListener("htmx:beforeSwap", (event) => {
    const { verb, elt } = event.detail.requestConfig;
    if (composing && verb === "get") event.detail.shouldSwap = false;
    sent = verb === "get" ? null : elt.closest("form");
    kept = [...document.querySelectorAll(FIELDS)]
      .map((old) => ({ old, form: old.form, focused: old === document.activeElement }))
      .filter(({ old, focused }) => focused || isChanged(old));
  });

  document.addEventListener("htmx:afterSwap", () => {
    const accepted = sent && !document.querySelector("#toasts :is(.error, .refused)");
    for (const entry of kept.splice(0)) {
      if (entry.old.isConnected || (accepted && entry.form === sent)) continue;
      const field = successor(entry.old);
      if (field) carryOver(entry, field);
      else if (entry.old.tagName === "TEXTAREA" && isChanged(entry.old)) handBack(entry.old);
    }
    if (accepted) document.dispatchEvent(new CustomEvent("accepted", { detail: sent }));
    sent = null;
  });
}
