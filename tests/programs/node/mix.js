// V8 inlines this into run() of main.js. Its hot line is one on which that has code too.
exports.mix = function mix(x) {
  let sum = x;

  for (let k = 0; k < 40; k++)
    sum = (sum * 31 + k) % 1000003; // MIX
  return sum;
};
