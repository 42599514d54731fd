const later = names.indexOf(name, 1) !== -1;
const spread = Math.pow(...pair, 2);
const scale = (Math) => Math.pow(2, 3);
