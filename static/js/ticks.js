// Ticks for a form marked [data-across-pages] outlast paging and searching. Those made elsewhere are listed in it.
{
  const formOnPage = () => document.querySelector("form[data-across-pages]");
  const storageKey = (form) => `ticks ${form.getAttribute("action")}`;
  const stored = (form) => JSON.parse(sessionStorage.getItem(storageKey(form)) ?? "{}");

  function show() {
    const form = formOnPage();
    if (!form) return;
    const elsewhere = form.querySelector("[data-elsewhere]");
    for (const [value, text] of Object.entries(stored(form))) {
      let box = [...form.elements].find((field) => field.type === "checkbox" && field.value === value);
      if (!box) {
        const label = elsewhere.querySelector("template").content.firstElementChild.cloneNode(true);
        box = Object.assign(label.querySelector("input"), { value });
        label.querySelector("span").textContent = text;
        elsewhere.append(label);
        elsewhere.hidden = false;
      }
      box.checked = true;
    }
  }

  document.addEventListener("change", ({ target: box }) => {
    if (box.type !== "checkbox" || !box.form?.matches("[data-across-pages]")) return;
    const ticks = { ...stored(box.form), [box.value]: box.checked ? box.labels[0].textContent : undefined };
    sessionStorage.setItem(storageKey(box.form), JSON.stringify(ticks));
  });
  document.addEventListener("accepted", (event) => sessionStorage.removeItem(storageKey(event.detail)));
  document.addEventListener("htmx:afterSettle", show);
  show();
}
