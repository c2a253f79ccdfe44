"use strict";
const model = JSON.parse(document.getElementById("model").textContent);
const { LEAK, EPSILON, STRAIGHT, BEND } = model.constants;

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const filled = (length, valueAt) => new Float64Array(length).map((_, index) => valueAt(index));
// A value is a flat array of (height, channels, width). A list of features counts as that many channels, and a
// sequence as a picture that is one wide.
const sides = (shape) => (shape.length === 1 ? [1, shape[0], 1] : [...shape, 1].slice(0, 3));

const ACTIVATIONS = {
  linear: (x) => x,
  sigmoid,
  tanh: Math.tanh,
  relu: (x) => Math.max(x, 0),
  leaky_relu: (x) => Math.max(x, LEAK * x),
  elu: (x) => (x > 0 ? x : Math.expm1(x)),
  silu: (x) => x * sigmoid(x),
  sign: (x) => (x > 0 ? 1 : 0),
};

// One row of a matrix, whose last column holds the biases, times x.
function weighed(matrix, row, x) {
  const start = row * (x.length + 1);
  let total = matrix[start + x.length];
  for (let index = 0; index < x.length; index++) total += matrix[start + index] * x[index];
  return total;
}

function picture([height, channels, width], valueAt) {
  const line = (index) => Math.floor(index / width);
  return filled(height * channels * width, (i) => valueAt(Math.floor(line(i) / channels), line(i) % channels, i % width));
}

// A rectangle of one channel's values.
function area(x, [, channels, width], channel, top, left, rows, columns) {
  return filled(rows * columns, (i) => x[((top + Math.floor(i / columns)) * channels + channel) * width + left + (i % columns)]);
}

const stepsOf = (x, [steps, channels]) => Array.from({ length: steps }, (_, t) => x.subarray(t * channels, (t + 1) * channels));
const joined = (parts) => Float64Array.from(parts.flatMap((part) => [...part]));
const dot = (a, b) => sum(a.map((value, index) => value * b[index]));

function softmax(x) {
  const largest = Math.max(...x);
  const powers = x.map((value) => Math.exp(value - largest));
  const total = sum(powers);
  return powers.map((power) => power / total);
}

// Each takes the state and the memory one step on. `gate(block, seen)` gives the sums of one block of the matrix's rows.
const CELLS = {
  gru(gate, x, state, memory) {
    const [reset, update] = [0, 1].map((block) => gate(block, [state, x]).map(sigmoid));
    const [whole, fresh] = [state, state.map(() => 0)].map((own) => gate(2, [own, x]));
    const candidate = fresh.map((value, i) => Math.tanh(value + reset[i] * (whole[i] - value)));
    return [candidate.map((value, i) => value + update[i] * (state[i] - value)), memory];
  },
  lstm(gate, x, state, memory) {
    const [output, input, forget] = [0, 1, 2].map((block) => gate(block, [state, x]).map(sigmoid));
    const kept = gate(3, [state, x]).map((value, i) => forget[i] * memory[i] + input[i] * Math.tanh(value));
    return [kept.map((value, i) => output[i] * Math.tanh(value)), kept];
  },
};

const OPERATIONS = {
  Affine: (step, w, x) => filled(step.to[0], (unit) => weighed(w.weights, unit, x)),
  Activate: (step, w, x) => x.map(ACTIVATIONS[step.function]),
  Softmax: (step, w, x) => softmax(x),
  Heads(step, w, x) {
    let end = 0;
    const activated = (name, part) => (name === "softmax" ? softmax(part) : part.map(ACTIVATIONS[name]));
    return joined(step.parts.map(([name, size]) => activated(name, x.subarray(end, (end += size)))));
  },
  Scale: (step, w, x) => x.map((value, index) => step.pace * w.scales[index] * value),
  Drop: (step, w, x) => x,
  Add: (step, w, ...xs) => xs[0].map((_, index) => sum(xs.map((x) => x[index]))),
  Multiply: (step, w, ...xs) => xs[0].map((_, index) => xs.reduce((product, x) => product * x[index], 1)),
  Jitter: (step, w, x) => x,
  Take: (step, w, x) => Float64Array.from(step.places, (place) => x[place]),
  Embed(step, w, x) {
    const labels = x.subarray(step.passed);
    let end = 0;
    const embedded = step.labels.map((count) => {
      end += count;
      const own = labels.map((value, index) => (index >= end - count && index < end ? value : 0));
      return filled(step.size, (unit) => weighed(w.weights, unit, own));
    });
    return joined([x.subarray(0, step.passed), ...embedded]);
  },
  Join(step, w, ...xs) {
    const [height] = sides(step.to);
    const line = (x, row) => [...x.subarray((row * x.length) / height, ((row + 1) * x.length) / height)];
    return Float64Array.from(Array.from({ length: height }, (_, row) => xs.map((x) => line(x, row))).flat(2));
  },
  Normalise(step, w, x) {
    const [, channels, width] = sides(step.to);
    return x.map((value, index) => {
      const c = Math.floor(index / width) % channels;
      return ((value - w.mean[c]) / Math.sqrt(w.variance[c] + EPSILON)) * w.scale[c] + w.shift[c];
    });
  },
  Standardise(step, w, x) {
    const shape = sides(step.to);
    const [, channels, width] = shape;
    return picture(shape, (row, channel, column) => {
      const own = filled(channels, (c) => x[(row * channels + c) * width + column]);
      const mean = sum(own) / channels;
      const variance = sum(own.map((value) => (value - mean) ** 2)) / channels;
      return ((own[channel] - mean) / Math.sqrt(variance + EPSILON)) * w.scale[channel] + w.shift[channel];
    });
  },
  Convolve(step, w, x) {
    const [height, channels, width] = step.from;
    const patch = new Float64Array(step.kernel * step.kernel * channels);
    const [rows, filters, columns] = step.to;
    const y = new Float64Array(rows * filters * columns);
    for (let place = 0; place < rows * columns; place++) {
      const [row, column] = [Math.floor(place / columns), place % columns];
      patch.forEach((_, index) => {
        const cell = Math.floor(index / channels);
        const down = row * step.stride + Math.floor(cell / step.kernel) - step.padding;
        const across = column * step.stride + (cell % step.kernel) - step.padding;
        const inside = down >= 0 && down < height && across >= 0 && across < width;
        patch[index] = inside ? x[(down * channels + (index % channels)) * width + across] : 0;
      });
      for (let f = 0; f < filters; f++) y[(row * filters + f) * columns + column] = weighed(w.weights, f, patch);
    }
    return y;
  },
  Pool: (step, w, x) =>
    picture(step.to, (row, channel, column) => {
      const square = area(x, step.from, channel, row * step.size, column * step.size, step.size, step.size);
      return step.kind === "max" ? Math.max(...square) : sum(square) / square.length;
    }),
  Enlarge: (step, w, x) =>
    picture(step.to, (row, channel, column) => area(x, step.from, channel, Math.floor(row / step.size), Math.floor(column / step.size), 1, 1)[0]),
  Average(step, w, x) {
    const [height, channels, width] = step.from;
    return filled(channels, (channel) => sum(area(x, step.from, channel, 0, 0, height, width)) / (height * width));
  },
  Flatten: (step, w, x) => x,
  Unflatten: (step, w, x) => x,
  Compare(step, w, rebuilt, given) {
    const squares = rebuilt.map((value, index) => (value - given[index]) ** 2);
    let next = 0;
    return Float64Array.from(step.sizes, (size, at) => step.weights[at] * sum(squares.subarray(next, (next += size))));
  },
  ComparePictures(step, w, ...pictures) {
    const [, channels] = step.from;
    const shapes = [step.from, model.input.shape];
    const squares = filled(channels, (channel) => {
      const [rebuilt, given] = pictures.map((x, at) => area(x, shapes[at], channel, 0, 0, step.height, step.width));
      return sum(rebuilt.map((value, index) => (value - given[index]) ** 2));
    });
    return Float64Array.of(sum(squares) / (channels * step.height * step.width));
  },
  Augment: (step, w, x) => x,
  ConvolveSteps(step, w, x) {
    const steps = stepsOf(x, step.from);
    const back = (t, place) => steps[t - (step.kernel - 1 - place) * step.dilation] ?? steps[0].map(() => 0);
    const seen = steps.map((_, t) => joined(Array.from({ length: step.kernel }, (_, place) => back(t, place))));
    return joined(seen.map((own) => filled(step.filters, (filter) => weighed(w.weights, filter, own))));
  },
  Recur(step, w, x) {
    function gate(block, parts) {
      const seen = joined(parts);
      return filled(step.units, (unit) => weighed(w.weights, block * step.units + unit, seen));
    }
    let held = [new Float64Array(step.units), new Float64Array(step.units)];
    const states = stepsOf(x, step.from).map((own) => (held = CELLS[step.cell](gate, own, ...held))[0]);
    return step.every_step ? joined(states) : states.at(-1);
  },
  Position: (step, w, x) => x.map((value, index) => value + w.positions[index]),
  Attend(step, w, x) {
    const width = step.to[1] / step.heads;
    const steps = stepsOf(x, step.from).map((own) => stepsOf(own, [3 * step.heads, width]));
    function found(query, head) {
      const shares = softmax(steps.map((own) => dot(query, own[step.heads + head]) / Math.sqrt(width)));
      return filled(width, (place) => dot(shares, steps.map((own) => own[2 * step.heads + head][place])));
    }
    return joined(steps.flatMap((own) => own.slice(0, step.heads).map(found)));
  },
  TakeLast: (step, w, x) => stepsOf(x, step.from).at(-1),
  AverageSteps: (step, w, x) => filled(step.to[0], (c) => sum(stepsOf(x, step.from).map((own) => own[c])) / step.from[0]),
};

const weights = new Float32Array(Uint8Array.from(atob(model.weights), (letter) => letter.charCodeAt(0)).buffer);

// For one prepared row, every value of each member. The last is its outputs.
function valuesOf(input) {
  let next = 0;
  const take = ([name, size]) => [name, weights.subarray(next, (next += size))];
  return Array.from({ length: model.members }, () => {
    const values = [input];
    for (const step of model.steps) {
      const own = Object.fromEntries(step.parameters.map(take));
      values.push(OPERATIONS[step.operation](step, own, ...step.inputs.map((index) => values[index])));
    }
    return values;
  });
}

function isStrange(values) {
  const { value, features, axes, prototypes, limit } = model.familiarity;
  const own = features.map((feature) => values[value][feature]);
  const point = axes.length ? axes.map((axis) => dot(axis, own)) : own;
  return prototypes.every((prototype) => sum(prototype.map((at, axis) => (at - point[axis]) ** 2)) > limit);
}
