// The play buttons. One thing plays at a time, and each player returns a way to stop it.

const SECONDS_AHEAD = 1.5; // enough for a tab whose timers the browser has slowed

function playSound(button, ended, failed) {
  const audio = new Audio(button.dataset.src);
  audio.addEventListener("ended", ended);
  audio.play().catch(failed);
  return () => audio.pause();
}

// A string with a character for each byte.
async function songAt(address) {
  if (address.startsWith("data:")) return atob(address.split(",")[1]);
  const bytes = new Uint8Array(await (await fetchMedia(address)).arrayBuffer());
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

function playSong(button, ended, failed) {
  const card = button.parentElement;
  const context = new AudioContext({ latencyHint: "playback" });
  let isStopped = false;
  let timer = null;
  songAt(card.querySelector(".save").href)
    .then((song) => {
      if (!isStopped) timer = perform(readMidi(song), context, card, ended);
    })
    .catch(failed);
  return () => {
    isStopped = true;
    clearInterval(timer);
    card.style.removeProperty("--played");
    context.close();
  };
}

function perform(events, context, card, ended) {
  const length = events.at(-1)?.time ?? 0;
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
  schedule();
  return setInterval(schedule, 200);
}

function setUpPlayers() {
  let playing = null;
  const stop = () => {
    if (!playing) return;
    playing.stop();
    press(playing.button, false);
    playing = null;
    for (const button of all(".stop")) button.hidden = true;
  };
  // Its own button may be scrolled away, hidden by a search or behind the enlarged view.
  onClick(".stop", stop);
  addEventListener("content", () => {
    const successor = playing?.find();
    if (!successor) return;
    playing.button = successor.querySelector(".play") ?? playing.button;
    press(playing.button, true);
  });
  onClick(".play", (button) => {
    const again = playing?.button === button;
    stop();
    if (again) return;
    const turn = { button, find: tracked(button.parentElement), stop() {} };
    const ended = () => playing === turn && stop();
    const failed = () => {
      if (playing !== turn) return; // stopped before it began
      stop();
      button.parentElement.querySelector("small").textContent = "this browser cannot play it";
    };
    playing = turn;
    press(button, true);
    const label = `Stop ${nameOf(button.parentElement)}`;
    for (const each of all(".stop")) Object.assign(each, { hidden: false, textContent: label, title: label });
    if (button.dataset.src) turn.stop = playSound(button, ended, failed);
    else if (window.AudioContext) turn.stop = playSong(button, ended, failed);
    else failed();
  });
}
