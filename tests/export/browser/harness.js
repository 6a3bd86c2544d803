// What the tests call in the page. Floats cross as the base64 of their bytes, so that NaN and -0 arrive.

export const decode = (text) => new Float32Array(Uint8Array.fromBase64(text).buffer);
export const encode = (floats) => new Uint8Array(Float32Array.from(floats).buffer).toBase64();

const firstOfEach = (texels) => texels.filter((_, place) => place % 4 === 0);

export function webgl({ vertex, fragment, operands, width, height }) {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  gl.getExtension("EXT_color_buffer_float");
  const program = gl.createProgram();
  for (const [stage, text] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  const texture = (data) => {
    const made = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, made);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, data);
    return made;
  };
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture(null), 0);
  texture(decode(operands));
  gl.viewport(0, 0, width, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const texels = new Float32Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, texels);
  if (gl.getError()) throw new Error(`WebGL failed: ${gl.getProgramInfoLog(program)}`);
  gl.getExtension("WEBGL_lose_context").loseContext();
  return encode(firstOfEach(texels));
}

export async function three({ fragment, operands, width, height }) {
  const THREE = await import("./node_modules/three/build/three.module.js");
  const renderer = new THREE.WebGLRenderer({ precision: "mediump" });
  renderer.debug.onShaderError = (gl, program, _, shader) => {
    throw new Error(gl.getShaderInfoLog(shader));
  };
  const texture = new THREE.DataTexture(decode(operands), width, height, THREE.RGBAFormat, THREE.FloatType);
  texture.needsUpdate = true;
  const material = new THREE.ShaderMaterial({
    uniforms: { operands: { value: texture } },
    vertexShader: "void main() { gl_Position = vec4(position, 1.0); }",
    fragmentShader: fragment,
  });
  const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  renderer.render(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.Camera());
  const texels = new Float32Array(4 * width * height);
  renderer.readRenderTargetPixels(target, 0, 0, width, height, texels);
  return encode(firstOfEach(texels));
}

export async function webgpu({ code, operands, width, height }) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  if (messages.length) throw new Error(messages.map((x) => `${x.lineNum}: ${x.message}`).join("\n"));
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const size = 4 * width * height;
  const input = device.createBuffer({ size: 4 * size, usage: STORAGE | COPY_DST });
  const output = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const readable = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(input, 0, decode(operands));
  const entries = [input, output].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const commands = device.createCommandEncoder();
  const pass = commands.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(width / 64, height);
  pass.end();
  commands.copyBufferToBuffer(output, 0, readable, 0, size);
  device.queue.submit([commands.finish()]);
  await readable.mapAsync(GPUMapMode.READ);
  return encode(new Float32Array(readable.getMappedRange()));
}
