// What every page adds to its plain forms: a visible failure, and toasts that close.
function showFailure(event) {
  const toast = document.getElementById("failure-toast").content.firstElementChild.cloneNode(true);
  const { status, responseText } = event.detail.xhr;
  const answer = new DOMParser().parseFromString(responseText, "text/html");
  const cause = [...answer.querySelectorAll("[data-cause]")].map((line) => line.textContent).join("\n");
  if (cause) toast.querySelector("p").textContent = cause;
  if (status) toast.querySelector("p").append(` (HTTP ${status})`);
  document.getElementById("toasts").replaceChildren(toast);
}

for (const failure of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, showFailure);
}

document.addEventListener("click", (event) => {
  event.target.closest("[data-close-toast]")?.closest(".toast").remove();
});

// A swap can remove the focused button; keyboard users then go on from the content, not from the top of the menu.
document.addEventListener("htmx:afterSettle", (event) => {
  if (event.detail.requestConfig?.verb === "post" && document.activeElement === document.body) {
    document.getElementById("content").focus({ preventScroll: true });
  }
});

// A slow form shows its [data-while-sending] note until the answer replaces the page.
document.addEventListener("submit", (event) => {
  event.target.querySelector("[data-while-sending]")?.removeAttribute("hidden");
});
