// A MIDI file as events in playing order: { time in seconds, kind, channel, first, second }.

const [NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, BEND] = [0x80, 0x90, 0xb0, 0xc0, 0xd0, 0xe0];
const [SYSEX, META, TEMPO, END_OF_TRACK] = [0xf0, 0xff, 0x51, 0x2f];

// Old sequencers wrote wrong lengths, so a track runs to its end mark or to the next track.
function readTrack(bytes, tick, events) {
  let at = 0;
  let running = 0;
  const number = () => {
    let value = 0;
    for (let left = 4; left; left -= 1) {
      value = (value << 7) | (bytes[at] & 0x7f);
      if (!(bytes[at++] & 0x80)) break;
    }
    return value;
  };
  while (at < bytes.length) {
    tick += number();
    const status = bytes[at] & 0x80 ? bytes[at++] : running;
    if (status >= SYSEX) {
      const type = status === META ? bytes[at++] : null;
      if (type === END_OF_TRACK) break;
      const size = number();
      const tempo = type === TEMPO && (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
      if (tempo) events.push({ tick, tempo });
      at += size;
    } else {
      running = status;
      const kind = status & 0xf0;
      const first = bytes[at++] & 0x7f;
      const second = !kind || kind === PROGRAM || kind === PRESSURE ? 0 : bytes[at++] & 0x7f;
      events.push({ tick, kind, channel: status & 15, first, second });
    }
  }
  events.push({ tick });
  return tick;
}

function readMidi(text) {
  const bytesOf = (part) => Uint8Array.from(part, (letter) => letter.charCodeAt(0));
  const [head, ...tracks] = text.split("MTrk").map(bytesOf);
  const inTurn = head[9] === 2;
  const events = [];
  let end = 0;
  for (const track of tracks) end = readTrack(track.subarray(4), inTurn ? end : 0, events);
  events.sort((a, b) => a.tick - b.tick);
  const byFrames = head[12] & 0x80;
  const division = (head[12] << 8) | head[13];
  let step = byFrames ? 1 / ((256 - head[12]) * head[13]) : 0.5 / division;
  let [tick, time] = [0, 0];
  for (const event of events) {
    time += (event.tick - tick) * step;
    [tick, event.time] = [event.tick, time];
    if (event.tempo && !byFrames) step = event.tempo / 1e6 / division;
  }
  return events;
}
