/** A refusal by the daemon, or a command that could not be seen through. */
export class JostleError extends Error {
    /** @param {string} code @param {string} message */
    constructor(code: string, message: string);
    code: string;
}
