// The programs that were typed or opened here, which the browser keeps until they are discarded.

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} name
 * @property {Uint8Array<ArrayBuffer> | undefined} body absent if a run's request was not kept
 * @property {string} pipeline
 * @property {import("./match_view.js").Rule} [rule]
 * @property {number} edited when the user last changed any of this, or 0
 * @property {string} [stamp] tells one saved version from another
 */

const STORE = "drafts";

export function newId() {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function answerTo(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Drafts {
  /** @type {Map<string, Draft>} */
  all = new Map();
  /** @type {IDBDatabase | undefined} absent if the browser forbids it */
  #database;
  /** @type {Set<string | undefined>} the stamps of the versions that this page read or wrote */
  #seen = new Set();
  /** @type {Map<Draft, string>} the stamp of each save that has yet to succeed */
  #unsaved = new Map();

  static async load() {
    const drafts = new Drafts();
    try {
      const opening = indexedDB.open("hopstage", 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" });
      drafts.#database = await answerTo(opening);
      const store = drafts.#database.transaction(STORE).objectStore(STORE);
      for (const draft of await answerTo(store.getAll())) {
        drafts.all.set(draft.id, draft);
        drafts.#seen.add(draft.stamp);
      }
    } catch {
      // Each save then fails, and says so.
    }
    return drafts;
  }

  /** Whether leaving the page now would lose none of the edits given to `save`. */
  get areSafe() {
    return ![...this.#unsaved.keys()].some((draft) => draft.edited);
  }

  /**
   * Rejects if the browser will not keep it; it then lasts as long as the page.
   * @param {Draft} draft
   */
  async save(draft) {
    const stamp = newId();
    this.all.set(draft.id, draft);
    this.#seen.add(stamp);
    this.#unsaved.set(draft, stamp);
    await this.#replace(draft.id, (store) => store.put({ ...draft, stamp }));
    if (this.#unsaved.get(draft) === stamp) this.#unsaved.delete(draft);
  }

  /** @param {Draft} draft */
  remove(draft) {
    this.all.delete(draft.id);
    this.#unsaved.delete(draft);
    this.#replace(draft.id, (store) => store.delete(draft.id)).catch(() => {});
  }

  /**
   * What another tab has saved under that id meanwhile becomes a draft of its own.
   * @param {string} id
   * @param {(store: IDBObjectStore) => void} write
   */
  async #replace(id, write) {
    if (!this.#database) throw new Error("its storage is switched off");
    const transaction = this.#database.transaction(STORE, "readwrite");
    const store = transaction.objectStore(STORE);
    const reading = store.get(id);
    reading.onsuccess = () => {
      const stored = reading.result;
      if (stored?.edited && !this.#seen.has(stored.stamp)) store.put({ ...stored, id: newId() });
      write(store);
    };
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  }
}
