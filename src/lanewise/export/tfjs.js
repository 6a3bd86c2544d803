// FUNCTIONS, at the end of this file, describes each function. Its shaders are made of PIECES.

// The kernels whose int32 results TensorFlow.js goes on computing.
const EXACT_FOR_INTEGERS = ["Abs", "ClipByValue", "Maximum", "Minimum", "Pow", "Relu", "Relu6", "Round", "Sign"];
// The kernels whose CPU code, which takes small tensors that are still on the host, meets our bounds.
const RIGHT_ON_THE_CPU = ["Abs", "Ceil", "Exp", "Expm1", "Floor", "Log", "Maximum", "Minimum", "Rsqrt", "Sigmoid", "Sqrt"];
const ATTRIBUTES = { ClipByValue: ["clipValueMin", "clipValueMax"], LeakyRelu: ["alpha"] };

export function install(tf) {
  tf.backend(); // chooses one, if that has not happened yet
  const flags = tf.env();
  if (tf.getBackend() !== "webgl" || flags.getNumber("WEBGL_VERSION") !== 2) {
    throw new Error('lanewise needs the WebGL2 back end: call `await tf.setBackend("webgl")` in a browser that has it');
  }
  if (!flags.getBool("WEBGL_RENDER_FLOAT32_ENABLED") || flags.getBool("WEBGL_FORCE_F16_TEXTURES")) {
    throw new Error("lanewise needs float32 textures, and this back end uses float16");
  }
  FUNCTIONS.filter((f) => f.replaces).forEach((f) => replace(tf, f));
  return Object.fromEntries(FUNCTIONS.filter((f) => !f.replaces).map((f) => [f.name, define(tf, f)]));
}

function register(tf, kernelName, kernelFunc) {
  if (tf.getKernel(kernelName, "webgl")) tf.unregisterKernel(kernelName, "webgl");
  tf.registerKernel({ kernelName, backendName: "webgl", kernelFunc });
}

// The gradient is registered apart from the kernel, so it stays.
function replace(tf, { replaces, shader, defaults }) {
  const theirs = tf.getKernel(replaces, "webgl")?.kernelFunc;
  register(tf, replaces, (call) => {
    const { inputs, attrs, backend } = call;
    const tensors = inputs.x ? [inputs.x] : [inputs.a, inputs.b];
    const isWhole = EXACT_FOR_INTEGERS.includes(replaces) && tensors.every((x) => x.dtype !== "float32");
    const isSmall = RIGHT_ON_THE_CPU.includes(replaces) && backend.shouldExecuteOnCPU(tensors);
    if (theirs && (isWhole || isSmall)) return theirs(call);
    const numbers = ATTRIBUTES[replaces]?.map((name) => attrs[name]) ?? defaults.slice(tensors.length);
    const scalars = numbers.map((number) => backend.makeTensorInfo([], "float32", new Float32Array([number])));
    try {
      return run(tf, backend, shader, [...tensors, ...scalars], shader.gives);
    } finally {
      scalars.forEach((scalar) => backend.disposeIntermediateTensorInfo(scalar));
    }
  });
}

function define(tf, { name, defaults, keepsIntegers, results }) {
  const inputNames = defaults.map((_, place) => `x${place}`);
  const call = (kernelName, tensors) =>
    tf.engine().runKernel(kernelName, Object.fromEntries(tensors.map((x, place) => [inputNames[place], x])));
  const registerShader = (kernelName, shader, mayBeWhole) =>
    register(tf, kernelName, ({ inputs, backend }) => {
      const tensors = inputNames.map((input) => inputs[input]);
      const isWhole = tensors.every((x, place) => x.dtype === "int32" || shader.takes[place] === "bool");
      return run(tf, backend, shader, tensors, mayBeWhole && isWhole && shader.gives !== "bool" ? "int32" : shader.gives);
    });

  for (const { kernelName, shader, slopes } of results) {
    const slopeName = (place) => `${kernelName} by ${inputNames[place]}`;
    const gradient = (dy, tensors, place) => {
      if (typeof slopes[place] === "string") throw new Error(`${name}: ${slopes[place]}`);
      const { shape } = tensors[place];
      const product = tf.mul(dy, call(slopeName(place), tensors));
      const axes = tf.backend_util.getReductionAxes(shape, dy.shape);
      return tf.reshape(axes.length ? tf.sum(product, axes) : product, shape);
    };
    registerShader(kernelName, shader, keepsIntegers);
    slopes.forEach((slope, place) => typeof slope === "string" || registerShader(slopeName(place), slope, false));
    tf.registerGradient({
      kernelName,
      inputsToSave: inputNames,
      gradFunc: (dy, tensors) =>
        Object.fromEntries(inputNames.map((input, place) => [input, () => gradient(dy, tensors, place)])),
    });
  }

  return (...operands) =>
    tf.tidy(() => {
      const given = defaults.map((fallback, place) => operands[place] ?? fallback);
      if (operands.length > defaults.length || given.includes(null)) {
        throw new TypeError(`${name} takes ${defaults.length} arguments, but got ${operands.length}`);
      }
      const tensors = given.map((x) => (x instanceof tf.Tensor ? x : tf.tensor(x)));
      const outputs = results.map(({ kernelName }) => call(kernelName, tensors));
      return outputs.length > 1 ? outputs : outputs[0];
    });
}

function run(tf, backend, shader, tensors, dtype) {
  const unfit = tensors.find((x) => x.dtype === "string" || x.dtype === "complex64");
  if (unfit) throw new TypeError(`${shader.name} takes no ${unfit.dtype}`);
  const outputShape = tensors.map((x) => x.shape).reduce((a, b) => tf.backend_util.assertAndGetBroadcastShape(a, b));
  const packed = tf.env().getBool(tensors.length > 1 ? "WEBGL_PACK_BINARY_OPERATIONS" : "WEBGL_PACK_UNARY_OPERATIONS");
  const variableNames = tensors.map((_, place) => `X${place}`);
  const of = (lane) => `float(${shader.name}(${shader.takes.map((type, place) => `${type}(x${place}${lane})`).join(", ")}))`;
  const userCode = `
    ${shader.pieces.map((place) => PIECES[place]).join("\n")}
    void main() {
      ${variableNames.map((name, place) => `${packed ? "vec4" : "float"} x${place} = get${name}AtOutCoords();`).join("\n")}
      ${packed ? `vec4 y = vec4(${[".x", ".y", ".z", ".w"].map(of).join(", ")});` : `float y = ${of("")};`}
      ${packed ? clearPadding(outputShape) : ""}
      setOutput(y);
    }`;
  const program = { variableNames, outputShape, userCode, packedInputs: packed, packedOutput: packed };
  return backend.runWebGLProgram(program, tensors, dtype);
}

// A texel holds 2 x 2 values. matMul multiplies those beyond the tensor's edge too, so they must be 0, not gamma(0).
function clearPadding(shape) {
  const rank = shape.length;
  if (rank === 0) return "y.yzw = vec3(0.0);";
  const isLast = (axis) => `getOutputCoords()${rank > 1 ? `.${"xyzwuv"[axis]}` : ""} + 1 == ${shape[axis]}`;
  const columns = shape[rank - 1] % 2 ? `if (${isLast(rank - 1)}) y.yw = vec2(0.0);` : "";
  if (rank === 1) return `${columns} y.zw = vec2(0.0);`;
  return columns + (shape[rank - 2] % 2 ? `if (${isLast(rank - 2)}) y.zw = vec2(0.0);` : "");
}
