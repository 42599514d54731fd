/** @typedef {{pattern: string, fix: string}} Rule */
export {};
