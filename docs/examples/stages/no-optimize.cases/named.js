function hot() {}
function cold() {}
