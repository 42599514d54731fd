// A pipeline as it stands in a URL, and as a list of steps.

/** @typedef {{name: string, options: Map<string, string>}} Step */

/** @param {string} text */
function encode(text) {
  return encodeURIComponent(text).replace(
    /['()*!]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A run that failed for its `%` can still be opened.
  }
}

/**
 * @param {string[]} settings each `name=value`, or a flag's name
 * @returns {[string, string][]}
 */
export function parseSettings(settings) {
  return settings.filter(Boolean).map((setting) => {
    const [name, ...value] = setting.split("=");
    return [decode(name), value.length > 0 ? decode(value.join("=")) : "true"];
  });
}

/** @param {Iterable<[string, string]>} options */
export function spellSettings(options) {
  return [...options].map(([name, value]) => `${encode(name)}=${encode(value)}`);
}

/**
 * @param {string} pipeline
 * @returns {Step[]}
 */
export function stepsOf(pipeline) {
  return pipeline.split("+").map((step) => {
    const [name, ...settings] = step.split(";");
    return { name: decode(name), options: new Map(parseSettings(settings)) };
  });
}

/** @param {Step[]} steps */
export function pipelineOf(steps) {
  return steps
    .map(({ name, options }) => [encode(name), ...spellSettings(options)].join(";"))
    .join("+");
}
