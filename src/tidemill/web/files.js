/** `File`, `Directory` and `Storage` in `localStorage`, as `runtime/services/files.py` has them on disk. */

import { note } from "./page.js";

const ROOT = "/data";
const CACHE = "/data/cache";
// An entry is a kind and then, for a file, a character for each byte.
const [FILE, FOLDER] = ["f", "d"];
const SUCCEEDED = -1;

class Fault extends Error {
  /** @param {string} kind A member of the engine's `Fault`. @param {string} reason */
  constructor(kind, reason) {
    super(reason);
    this.kind = kind;
  }
}

const encode = (/** @type {string} */ text) => new TextEncoder().encode(text);
const binary = (/** @type {Uint8Array} */ data) =>
  Array.from(data, (byte) => String.fromCharCode(byte)).join("");
const parentOf = (/** @type {string} */ path) => path.slice(0, path.lastIndexOf("/"));
const saveAt = (/** @type {string} */ name) => `${ROOT}/${encodeURIComponent(name)}`;

/** Undo `saveAt`, or give null for a path that it never gives. @param {string} path */
function nameOfSave(path) {
  try {
    const name = decodeURIComponent(path.slice(ROOT.length + 1));
    return saveAt(name) === path ? name : null;
  } catch {
    return null;
  }
}

/** @param {string | Uint8Array} written */
function resolve(written) {
  const path = typeof written === "string" ? written : new TextDecoder().decode(written);
  if (!path || path.includes("\0")) throw new Fault("INVALID_PATH", "it is not a path");
  const names = [];
  for (const name of (/^[/\\]/.test(path) ? path : `${ROOT}/${path}`).split(/[/\\]/)) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  const full = `/${names.join("/")}`;
  if (`${full}/`.startsWith(`${ROOT}/`)) return full;
  throw new Fault("ACCESS_DENIED", "a page has only its own data folder");
}

/** One game's entries, by their full paths. */
class Tree {
  /** What each save's last load could not keep. @type {Map<string, string>} */
  losses = new Map();
  /** Whether the game has all that a save holds, once it has used it. @type {Map<string, boolean>} */
  isWhole = new Map();

  /** @param {string} appId */
  constructor(appId) {
    this.prefix = `tidemill 1 ${encodeURIComponent(appId)} `;
  }

  /** @param {string} path */
  entry(path) {
    return path === ROOT || path === CACHE ? FOLDER : localStorage.getItem(this.prefix + path);
  }

  /**
   * Return an entry that must be there, and of one kind.
   * @param {string} path
   * @param {string} kind
   */
  need(path, kind) {
    const entry = this.entry(path);
    if (entry === null) throw new Fault("NOT_FOUND", "no such file or directory");
    if (entry[0] === kind) return entry;
    if (kind === FILE) throw new Fault("ACCESS_DENIED", "it is not a file");
    throw new Fault("NOT_DIRECTORY", "not a directory");
  }

  /** @param {string} path */
  read(path) {
    return Uint8Array.from(this.need(path, FILE).slice(1), (letter) => letter.charCodeAt(0));
  }

  /** @param {string} path @param {string} entry */
  put(path, entry, overwrite = true) {
    if (this.entry(path) === null) this.need(parentOf(path), FOLDER);
    else if (overwrite) this.need(path, entry[0]);
    else throw new Fault("ALREADY_EXISTS", `${path} exists`);
    localStorage.setItem(this.prefix + path, entry);
  }

  /** @param {string} path @param {string} kind */
  remove(path, kind) {
    this.need(path, kind);
    localStorage.removeItem(this.prefix + path);
    localStorage.removeItem(this.stamp(path));
  }

  /** @param {string} from @param {string} to @param {string} kind */
  move(from, to, kind, overwrite = false) {
    this.put(to, this.need(from, kind), overwrite);
    if (from !== to) this.remove(from, kind);
  }

  /** List all that is in a folder, each parent before its children. @param {string} path */
  within(path) {
    this.need(path, FOLDER);
    const keys = Object.keys(localStorage).filter((key) =>
      key.startsWith(`${this.prefix}${path}/`),
    );
    return keys.map((key) => key.slice(this.prefix.length)).toSorted();
  }

  /** @param {string} path @param {string} kind @param {boolean} recursive */
  listing(path, kind, recursive) {
    const found = this.within(path).filter(
      (each) => this.entry(each)?.[0] === kind && (recursive || parentOf(each) === path),
    );
    return encode(found.map((each) => `${each}\0`).join(""));
  }

  /** Add the first number, if any is needed, that makes a path new. @param {string} path */
  freeName(path) {
    let free = path;
    for (let n = 1; this.entry(free) !== null; n++) free = `${path}${n}`;
    return free;
  }

  /** Return the key of the time when a save was written. @param {string} path */
  stamp(path) {
    return `${this.prefix}written ${path}`;
  }

  /** List the saves of one kind, as the engine's `LIST_SAVES` says. @param {string} suffix */
  saves(suffix) {
    const found = this.within(ROOT).flatMap((path) => {
      const name = nameOfSave(path);
      if (!name?.endsWith(suffix) || this.entry(path)?.[0] !== FILE) return [];
      const time = Number(localStorage.getItem(this.stamp(path)));
      return [{ name: name.slice(0, -suffix.length), time }];
    });
    const lines = found
      .toSorted((first, second) => second.time - first.time)
      .map(({ name, time }) => `${Math.floor(time / 1000)} ${[...name].length} ${name}`);
    return encode(lines.join(""));
  }

  /** @param {string} path */
  makeFolders(path) {
    if (this.entry(path) === FOLDER) return;
    this.makeFolders(parentOf(path));
    this.put(path, FOLDER, false);
  }
}

/**
 * Each member of the engine's `Operation`.
 * @param {Tree} tree
 * @returns {Record<string, (path: string, data: Uint8Array, option: boolean) => Uint8Array | void>}
 */
const operationsOn = (tree) => ({
  LOCATE: (_path, _data, temporary) => encode(temporary ? CACHE : ROOT),
  IS_FILE: (path) => encode(tree.entry(resolve(path))?.[0] === FILE ? "y" : ""),
  IS_DIRECTORY: (path) => encode(tree.entry(resolve(path)) === FOLDER ? "y" : ""),
  READ_BYTES: (path) => tree.read(resolve(path)),
  READ_TEXT(path) {
    const data = tree.read(resolve(path));
    try {
      return encode(new TextDecoder("utf-8", { fatal: true }).decode(data));
    } catch {
      throw new Fault("INVALID_DATA", "it is not UTF-8");
    }
  },
  WRITE: (path, data) => tree.put(resolve(path), FILE + binary(data)),
  APPEND(path, data) {
    const full = resolve(path);
    tree.put(full, (tree.entry(full) === null ? FILE : tree.need(full, FILE)) + binary(data));
  },
  DELETE(path) {
    if (tree.entry(resolve(path)) !== null) tree.remove(resolve(path), FILE);
  },
  COPY: (path, to, overwrite) => tree.put(resolve(to), tree.need(resolve(path), FILE), overwrite),
  MOVE: (path, to, overwrite) => tree.move(resolve(path), resolve(to), FILE, overwrite),
  CREATE_DIRECTORY: (path) => tree.makeFolders(resolve(path)),
  MOVE_DIRECTORY(path, target) {
    const [from, to] = [resolve(path), resolve(target)];
    if (to.startsWith(`${from}/`)) throw new Fault("INVALID_PATH", "a folder cannot hold itself");
    const paths = [from, ...tree.within(from)];
    for (const each of paths) tree.put(to + each.slice(from.length), tree.entry(each) ?? "", false);
    for (const each of paths) localStorage.removeItem(tree.prefix + each);
  },
  DELETE_DIRECTORY(path, _data, recursive) {
    const inside = tree.within(resolve(path));
    if (inside.length && !recursive) throw new Fault("DIRECTORY_NOT_EMPTY", "directory not empty");
    for (const each of [...inside, resolve(path)]) localStorage.removeItem(tree.prefix + each);
  },
  LIST_FILES: (path, _data, deep) => tree.listing(resolve(path || "."), FILE, deep),
  LIST_DIRECTORIES: (path, _data, deep) => tree.listing(resolve(path || "."), FOLDER, deep),
  READ_SAVE: (name) => tree.read(saveAt(name)),
  WRITE_SAVE(name, data, hasOtherTypes) {
    const old = tree.entry(saveAt(name));
    if (old !== null && !(tree.isWhole.get(name) ?? !hasOtherTypes)) {
      const kept = tree.freeName(`${saveAt(name)}.old`);
      tree.put(kept, old);
      note(`the save ${name} had other types. It is kept as ${kept}`);
    }
    tree.put(saveAt(name), FILE + binary(data));
    localStorage.setItem(tree.stamp(saveAt(name)), String(Date.now()));
    tree.isWhole.set(name, true);
  },
  NOTE_LOAD(name, data) {
    const losses = new TextDecoder().decode(data);
    if (losses && losses !== tree.losses.get(name)) note(`not loaded from ${name}: ${losses}`);
    tree.losses.set(name, losses);
    tree.isWhole.set(name, (tree.isWhole.get(name) ?? true) && !losses);
  },
  LIST_LOSSES: (name) => encode(tree.losses.get(name) ?? ""),
  LIST_SAVES: (suffix) => tree.saves(suffix),
  DELETE_SAVE(name) {
    tree.losses.delete(name);
    tree.remove(saveAt(name), FILE);
  },
  SET_ASIDE(name, reason) {
    const kept = tree.freeName(`${saveAt(name)}.damaged`);
    tree.losses.set(name, new TextDecoder().decode(reason));
    tree.move(saveAt(name), kept, FILE);
    note(`cannot use the save ${name}: ${new TextDecoder().decode(reason)}. It is kept as ${kept}`);
  },
});

/** @param {unknown} error */
function faultOf(error) {
  if (error instanceof Fault) return error;
  if (error instanceof DOMException && error.name === "QuotaExceededError") {
    return new Fault("OUT_OF_SPACE", "the browser's storage for this site is full");
  }
  return new Fault("STORAGE_UNAVAILABLE", "the browser gives this page no storage");
}

/** @param {import("./engine.js").Engine} engine @param {import("./page.js").Site} site */
export function attachFiles(engine, site) {
  const operations = operationsOn(new Tree(site.appId));
  const names = Object.keys(site.enums.Operation);
  let said = "";
  engine.host.host_file = (address) => {
    const call = engine.struct("Call", address);
    const [name, path] = [names[call.operation], engine.text(call.path, call.path_size)];
    let outcome = SUCCEEDED;
    let reply;
    try {
      if (call.data_size < 0) throw new Fault("OUT_OF_SPACE", "it is too large");
      const data = engine.bytes(call.data, call.data_size);
      reply = operations[name](path, data, Boolean(call.option)) ?? new Uint8Array();
    } catch (error) {
      const { kind, message } = faultOf(error);
      if (name === "WRITE_SAVE" && said !== message) note(`cannot save: ${message}`);
      said = name === "WRITE_SAVE" ? message : said;
      [outcome, reply] = [site.enums.Fault[kind], encode(`${path}: ${message}`)];
    }
    call.reply = engine.lend("reply", reply);
    call.reply_size = reply.length;
    return outcome;
  };
}
