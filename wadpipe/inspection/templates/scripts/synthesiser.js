// Plays MIDI events with plain waves and noise: the tune and the beat, not the engine's sound.

const PERCUSSION = 9;
const MOST_VOICES = 64;
const [VOLUME, PAN, EXPRESSION, PEDAL, SOUND_OFF, RESET, NOTES_OFF] = [7, 10, 11, 64, 120, 121, 123];
// For each General MIDI family of eight: the wave, its highest overtone, the seconds that it takes
// to sound, and the share of its loudness that lasts.
const FAMILIES = [
  ["triangle", 8, 0.004, 0.05], // pianos
  ["sine", 8, 0.002, 0.01], // bells
  ["square", 4, 0.01, 0.7], // organs
  ["sawtooth", 10, 0.004, 0.35], // guitars
  ["sawtooth", 5, 0.004, 0.5], // basses
  ["sawtooth", 6, 0.05, 0.8], // strings
  ["sawtooth", 4, 0.08, 0.8], // ensembles
  ["sawtooth", 7, 0.03, 0.7], // brass
  ["square", 6, 0.03, 0.6], // reeds
  ["triangle", 4, 0.04, 1], // pipes
  ["square", 12, 0.005, 0.6], // leads
  ["triangle", 6, 0.15, 1], // pads
  ["triangle", 8, 0.08, 0.6], // effects
  ["sawtooth", 8, 0.004, 0.1], // folk instruments
  ["sine", 4, 0.002, 0.001], // tuned drums
  ["triangle", 2, 0.02, 0.05], // noises
];
// Keys, then a skin's pitch or else a rattle's lowest frequency, then the seconds that it rings.
const DRUMS = [
  [[35, 36], { pitch: 130, seconds: 0.25 }],
  [[41, 43, 45], { pitch: 170, seconds: 0.3 }],
  [[47, 48, 50], { pitch: 260, seconds: 0.25 }],
  [[38, 39, 40], { floor: 700, seconds: 0.2 }],
  [[46, 51, 53, 59], { floor: 7000, seconds: 0.35 }],
  [[49, 52, 55, 57], { floor: 4500, seconds: 1.2 }],
];
const OTHER_DRUM = { floor: 6500, seconds: 0.07 };

class Synthesiser {
  constructor(context) {
    this.context = context;
    this.output = new DynamicsCompressorNode(context);
    this.output.connect(context.destination);
    this.channels = [];
    this.voices = new Set();
    this.noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
    this.noise.copyToChannel(this.noise.getChannelData(0).map(() => Math.random() * 2 - 1), 0);
  }

  channel(number) {
    if (!this.channels[number]) {
      const level = new GainNode(this.context, { gain: (100 / 127) ** 2 });
      const pan = new StereoPannerNode(this.context);
      const bend = new ConstantSourceNode(this.context, { offset: 0 });
      level.connect(pan).connect(this.output);
      bend.start();
      this.channels[number] = { level, pan, bend, program: 0, volume: 100, expression: 127 };
    }
    return this.channels[number];
  }

  // `time` is by the audio context's clock.
  play({ kind, channel: number, first, second }, time) {
    if (!kind) return;
    const channel = this.channel(number);
    if (kind === NOTE_ON && second && number === PERCUSSION) {
      this.strike(channel, first, second, time);
    } else if (kind === NOTE_ON || kind === NOTE_OFF) {
      const sounds = kind === NOTE_ON && second;
      for (const voice of this.voicesOf(channel).filter(({ key }) => key === first)) {
        if (channel.pedal && !sounds) voice.held = true;
        else this.release(voice, time);
      }
      if (sounds) this.sound(channel, first, second, time);
    } else if (kind === PROGRAM) {
      channel.program = first;
    } else if (kind === BEND) {
      channel.bend.offset.setValueAtTime((((second << 7) | first) / 8192 - 1) * 200, time);
    } else if (kind === CONTROL) {
      this.control(channel, first, second, time);
    }
  }

  control(channel, controller, value, time) {
    if (controller === VOLUME) channel.volume = value;
    if (controller === EXPRESSION) channel.expression = value;
    if (controller === PEDAL) channel.pedal = value >= 64;
    if (controller === PAN) channel.pan.pan.setValueAtTime((value - 64) / 64, time);
    if (controller === RESET) Object.assign(channel, { expression: 127, pedal: false });
    const silences = controller === SOUND_OFF || controller === NOTES_OFF;
    for (const voice of this.voicesOf(channel)) {
      if (silences || (voice.held && !channel.pedal)) this.release(voice, time);
    }
    channel.level.gain.setValueAtTime(((channel.volume * channel.expression) / 127 ** 2) ** 2, time);
  }

  voicesOf(channel) {
    return [...this.voices].filter((voice) => voice.channel === channel);
  }

  sound(channel, key, velocity, time) {
    if (this.voices.size >= MOST_VOICES) this.release(this.voices.values().next().value, time);
    const [type, overtone, attack, lasting] = FAMILIES[channel.program >> 3];
    const highest = this.context.sampleRate / 2.5;
    const frequency = Math.min(440 * 2 ** ((key - 69) / 12), highest);
    const source = new OscillatorNode(this.context, { type, frequency });
    const tone = new BiquadFilterNode(this.context, { frequency: Math.min(frequency * overtone, highest) });
    const { gain } = this.route(source.connect(tone), channel);
    const peak = 0.2 * (velocity / 127) ** 2;
    gain.setTargetAtTime(peak, time, attack / 3);
    gain.setTargetAtTime(peak * lasting, time + attack, 0.5);
    channel.bend.connect(source.detune);
    source.onended = () => channel.bend.disconnect(source.detune);
    source.start(time);
    this.voices.add({ channel, key, source, gain });
  }

  release(voice, time) {
    voice.gain.cancelScheduledValues(time + 0.005);
    voice.gain.setTargetAtTime(0, time + 0.005, 0.04);
    voice.source.stop(time + 0.3);
    this.voices.delete(voice);
  }

  strike(channel, key, velocity, time) {
    const { pitch, floor, seconds } = DRUMS.find(([keys]) => keys.includes(key))?.[1] ?? OTHER_DRUM;
    const source = pitch
      ? new OscillatorNode(this.context)
      : new AudioBufferSourceNode(this.context, { buffer: this.noise, loop: true });
    source.frequency?.setValueAtTime(pitch, time).exponentialRampToValueAtTime(pitch / 3, time + seconds);
    const filter = new BiquadFilterNode(this.context, { type: "highpass", frequency: floor ?? 20 });
    const { gain } = this.route(source.connect(filter), channel);
    gain.setValueAtTime((pitch ? 0.6 : 0.22) * (velocity / 127) ** 2, time);
    gain.setTargetAtTime(0, time, seconds / 4);
    source.start(time);
    source.stop(time + 1.5 * seconds);
  }

  route(node, channel) {
    const envelope = new GainNode(this.context, { gain: 0 });
    node.connect(envelope).connect(channel.level);
    return envelope;
  }
}
