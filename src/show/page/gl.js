// Shader programs, with their uniforms and attributes set by name.

/** @typedef {Record<string, number | number[]>} Uniforms */
/** Names with their widths, as they lie in a buffer. @typedef {[string, number][]} Layout */

const PREAMBLE = "#version 300 es\nprecision highp float;\nprecision highp sampler3D;\n";

/** Whether a point is beyond the cutaway plane. A shader may take it in twice. */
export const CUTAWAY = `
  #ifndef CUTAWAY
  #define CUTAWAY
  uniform vec3 cutWay; uniform float cutAt;
  bool isCutAway(vec3 point) { return dot(point, cutWay) > cutAt; }
  #endif
`;

export class Program {
  /** @type {Map<string, {place: WebGLUniformLocation | null, type: number}>} */
  #uniforms = new Map();

  /** @param {WebGL2RenderingContext} gl @param {string[]} sources The vertex shader and the fragment shader. */
  constructor(gl, sources) {
    this.gl = gl;
    this.program = gl.createProgram();
    const logs = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, at) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, PREAMBLE + sources[at]);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) {
      throw new Error([...logs, gl.getProgramInfoLog(this.program)].join("\n"));
    }
    for (let at = 0; at < gl.getProgramParameter(this.program, gl.ACTIVE_UNIFORMS); at += 1) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.program, at));
      this.#uniforms.set(name, { place: gl.getUniformLocation(this.program, name), type });
    }
  }

  /** Uniforms that it does not have are passed over. @param {Uniforms} values */
  use(values) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, { place, type }] of this.#uniforms) {
      const value = values[name];
      if (typeof value === "number") gl.uniform1f(place, value);
      else if (value && type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(place, false, value);
      else if (value) gl.uniform3fv(place, value);
    }
  }
}

/** The buffers that one draw reads. */
export class Batch {
  /** Of instances, or else of vertices. */
  count = 0;

  /** @param {Program} program @param {Layout[]} layouts One for each buffer. @param {boolean} isInstanced */
  constructor({ gl, program }, layouts, isInstanced) {
    this.gl = gl;
    this.array = gl.createVertexArray();
    this.strides = layouts.map((layout) => layout.reduce((sum, [, width]) => sum + width, 0));
    gl.bindVertexArray(this.array);
    this.buffers = layouts.map((layout, at) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      let offset = 0;
      for (const [name, width] of layout) {
        const place = gl.getAttribLocation(program, name);
        if (place >= 0) {
          gl.enableVertexAttribArray(place);
          gl.vertexAttribPointer(place, width, gl.FLOAT, false, 4 * this.strides[at], 4 * offset);
          gl.vertexAttribDivisor(place, Number(isInstanced));
        }
        offset += width;
      }
      return buffer;
    });
  }

  /** @param {Float32Array[]} arrays One for each buffer. */
  fill(...arrays) {
    for (const [at, array] of arrays.entries()) {
      this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffers[at]);
      this.gl.bufferData(this.gl.ARRAY_BUFFER, array, this.gl.DYNAMIC_DRAW);
    }
    this.count = arrays[0].length / this.strides[0];
  }

  /** @param {number} mode @param {number} [vertices] Of each instance. */
  draw(mode, vertices) {
    if (!this.count) return;
    this.gl.bindVertexArray(this.array);
    if (vertices) this.gl.drawArraysInstanced(mode, 0, vertices, this.count);
    else this.gl.drawArrays(mode, 0, this.count);
  }

  dispose() {
    for (const buffer of this.buffers) this.gl.deleteBuffer(buffer);
    this.gl.deleteVertexArray(this.array);
  }
}
