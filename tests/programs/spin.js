// Spends nearly all of its time on one line.

function spin(length) {
  let sum = 0;
  for (let i = 0; i < length; i++)
    sum += Math.sin(i) * Math.cos(i); // the hot line
  return sum;
}

for (const end = Date.now() + 400; Date.now() < end;)
  spin(100000);
