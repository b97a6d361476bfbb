// Sounds play while a large page is still loading. The rest needs all of it.

setUpPlayers();
addEventListener("DOMContentLoaded", () => {
  setUpPlace();
  setUpSearch();
  setUpControls();
  setUpNavigation();
  setUpAnimations();
  new Viewer();
});
