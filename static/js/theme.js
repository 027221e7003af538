// Runs before the first paint. The admin keeps its theme under the same key, so one choice holds for both.
document.documentElement.classList.add("js");
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "auto";

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-switch-theme]")) return;
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const shown = root.dataset.theme === "auto" ? system : root.dataset.theme;
  const wanted = shown === "dark" ? "light" : "dark";
  root.dataset.theme = wanted === system ? "auto" : wanted;
  localStorage.setItem("theme", root.dataset.theme);
  document.dispatchEvent(new Event("themechange"));
});
