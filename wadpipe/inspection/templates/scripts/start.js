// Sounds play while a large page is still loading. The rest needs all of it.

let viewer = null;

setUpPlayers();
setUpBrokenPictures();
addEventListener("DOMContentLoaded", () => {
  setUpPlace();
  setUpSearch();
  setUpControls();
  setUpNavigation();
  setUpAnimations();
  setUpPlans();
  setUpSpots();
  viewer = new Viewer();
});
