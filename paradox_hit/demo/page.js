// Runs once, as the page loads.

window.revealResult = (id) => {
  const result = document.getElementById(id);
  result.setAttribute("aria-live", "polite");
  requestAnimationFrame(() => {
    const { top, bottom } = result.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) result.scrollIntoView({ block: "start" });
  });
};

// What was kept of an error is out of date once the visitor tries again.
document.addEventListener("click", ({ target }) => {
  if (target.closest(".run, .examples button")) document.querySelector(".problem.kept")?.remove();
});
document.addEventListener("input", () => document.querySelector(".problem.kept")?.remove());

async function copy(text) {
  // Browsers offer the clipboard only to localhost and HTTPS.
  if (navigator.clipboard) return navigator.clipboard.writeText(text.textContent);
  getSelection().selectAllChildren(text);
  if (!document.execCommand("copy")) throw new Error("refused");
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".result .copy")) return;
  const copied = copy(target.parentElement.querySelector(".text"));
  target.textContent = await copied.then(() => "Copied", () => "Not copied");
  setTimeout(() => (target.textContent = "Copy"), 3000);
});

// Gradio runs a form on Enter only from a text box.
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input:is([type=radio], [type=range], [type=number])")) return;
  if (target.type === "radio") target.click();
  setTimeout(() => target.closest(".form-and-result")?.querySelector(".run").click());
});

// Gradio's own errors, such as a file that is too large or a lost server, would fade before they are read.
new MutationObserver(() => {
  const toast = document.querySelector(".toast-body.error .toast-message-text:not([data-kept])");
  const result = [...document.querySelectorAll(".result")].find((one) => one.offsetParent);
  if (!toast || !result) return;
  toast.dataset.kept = "";
  const problem = Object.assign(document.createElement("p"), { className: "problem kept", role: "alert" });
  problem.textContent = toast.textContent.trim();
  document.querySelector(".problem.kept")?.remove();
  result.before(problem);
}).observe(document.body, { childList: true, subtree: true });
