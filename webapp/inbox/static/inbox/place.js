// Where the reviewer was in a project's inbox, kept in this tab while they review.
const slot = (path) => `galley-inbox ${path}`;

/** @returns {{search?: string, pr?: string, index?: number, passed?: string[]}} */
export const lastPlace = (path) => JSON.parse(sessionStorage.getItem(slot(path)) ?? "{}");

export const keepPlace = (path, place) => sessionStorage.setItem(slot(path), JSON.stringify(place));
