// A live page's plans, which get their lines as they come into view.

// Resolves to whether there is a plan to show.
function loadPlan(button) {
  if (!button.dataset.plan) return true;
  button.loaded ??= fetchMedia(button.dataset.plan)
    .then((response) => response.json())
    .then(({ box, layers }) => {
      button.firstElementChild.setAttribute("viewBox", box.join(" "));
      for (const path of all("path", button)) path.setAttribute("d", layers[path.getAttribute("class")] ?? "");
      delete button.dataset.plan;
      showProblem(button, "");
      return true;
    })
    .catch((error) => {
      button.loaded = null;
      showProblem(button, error.message);
      return false;
    });
  return button.loaded;
}

function setUpPlans() {
  const load = (changes) => changes.forEach(({ target, isIntersecting }) => isIntersecting && loadPlan(target));
  const watcher = new IntersectionObserver(load, { rootMargin: "400px" });
  onContent(() => {
    watcher.disconnect();
    for (const button of all("[data-plan]")) watcher.observe(button);
  });
}
