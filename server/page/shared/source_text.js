// A file's text as an editor holds it, and the way to it from the server's byte offsets.

const LF = 0x0a;
const CR = 0x0d;

/**
 * How many bytes from `start` the decoder turns into one character, valid or U+FFFD.
 * @param {Uint8Array} bytes
 * @param {number} start
 */
function sequenceLength(bytes, start) {
  const lead = bytes[start];
  if (lead < 0xc2 || lead > 0xf4) return 1;
  const wanted = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (!(bytes[start + 1] >= least && bytes[start + 1] <= most)) return 1;
  let length = 2;
  while (length < wanted && (bytes[start + length] & 0xc0) === 0x80) length++;
  return length;
}

/** @param {Uint8Array} bytes */
function indexEachByte(bytes) {
  const indices = new Uint32Array(bytes.length + 1);
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  let index = 0;
  for (let offset = hasMark ? 3 : 0; offset < bytes.length;) {
    const isPair = bytes[offset] === CR && bytes[offset + 1] === LF;
    const length = isPair ? 2 : sequenceLength(bytes, offset);
    for (let step = 0; step < length; step++) indices[offset++] = index;
    index += length === 4 ? 2 : 1;
  }
  indices[bytes.length] = index;
  return indices;
}

export class SourceText {
  /** @type {Uint32Array | undefined} */
  #indices;

  /** @param {Uint8Array<ArrayBuffer> | string} content */
  constructor(content) {
    this.bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    /** With no byte-order mark, and with each line end as LF. */
    this.text = new TextDecoder().decode(this.bytes).replace(/\r\n?/g, "\n");
  }

  /**
   * The index in `text` of the character that holds this byte.
   * @param {number} offset
   */
  indexOf(offset) {
    this.#indices ??= indexEachByte(this.bytes);
    return this.#indices[Math.min(offset, this.bytes.length)];
  }
}

/**
 * The index of the last entry that is at most `value`, or -1.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function lastUpTo(sorted, value) {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
