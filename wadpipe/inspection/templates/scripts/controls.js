// The buttons for scale and backdrop, and those that flip a diff's before and after.

function setUpControls() {
  onChoice(all("[data-zoom]"), (button) => {
    const place = currentPlace();
    document.body.style.setProperty("--zoom", button.dataset.zoom);
    document.body.classList.toggle("close", button.dataset.zoom > 2);
    returnTo(place);
  });
  onClick("#light", (button) => press(button, document.body.classList.toggle("light")));
  onClick(".flip", (button) => press(button, button.closest(".change").classList.toggle("flipped")));
}
