// The values that a stage's C++ gives its runtime: see bundle.hpp.
declare module "hopstage:constants";
