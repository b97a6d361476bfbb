// The play buttons. One thing plays at a time, and each player returns a way to stop it.

const SECONDS_AHEAD = 1.5; // enough for a tab whose timers the browser has slowed

function playSound(button, ended, failed) {
  const audio = new Audio(button.dataset.src);
  audio.addEventListener("ended", ended);
  audio.play().catch(failed);
  return () => audio.pause();
}

function playSong(button, ended) {
  const card = button.parentElement;
  const events = readMidi(atob(card.querySelector(".save").href.split(",")[1]));
  const length = events.at(-1)?.time ?? 0;
  const context = new AudioContext({ latencyHint: "playback" });
  const synthesiser = new Synthesiser(context);
  const start = context.currentTime + 0.1;
  let next = 0;
  const schedule = () => {
    const now = context.currentTime - start;
    for (; next < events.length && events[next].time < now + SECONDS_AHEAD; next += 1) {
      synthesiser.play(events[next], start + events[next].time);
    }
    card.style.setProperty("--played", clamp(now / length, 0, 1));
    if (now > length + 0.5) ended();
  };
  const timer = setInterval(schedule, 200);
  schedule();
  return () => {
    clearInterval(timer);
    card.style.removeProperty("--played");
    context.close();
  };
}

function setUpPlayers() {
  let playing = null;
  const stop = () => {
    if (!playing) return;
    playing.stop();
    press(playing.button, false);
    playing = null;
  };
  onClick(".play", (button) => {
    const again = playing?.button === button;
    stop();
    if (again) return;
    const turn = { button, stop() {} };
    const ended = () => playing === turn && stop();
    const failed = () => {
      if (playing !== turn) return; // stopped before it began
      stop();
      button.parentElement.querySelector("small").textContent = "this browser cannot play it";
    };
    playing = turn;
    press(button, true);
    if (button.dataset.src) turn.stop = playSound(button, ended, failed);
    else if (window.AudioContext) turn.stop = playSong(button, ended);
    else failed();
  });
}
