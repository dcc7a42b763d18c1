// The one kind of error that the client throws.

/** A refusal by the daemon, or a command that could not be seen through. */
export class JostleError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "JostleError";
    this.code = code;
  }
}
