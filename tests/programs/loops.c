/* Loops that compilers treat in different ways. Its argument count keeps the length unknown. */

#define LENGTH 1002
#define ROWS 7
#define ROUNDS 100

float xs[2 * LENGTH], ys[2 * LENGTH];
volatile float sink;

__attribute__ ((noinline)) void
scale (float *restrict x, const float *restrict y, int n)
{
  for (int i = 0; i < n; i++) /* scaling loop */
    x[i] += 2 * y[i];         /* scaling body */
}

__attribute__ ((noinline)) float
sum (const float *x, int n)
{
  float total = 0;

  for (int i = 0; i < n; i++)
    total += x[i] * x[i];
  return total;
}

__attribute__ ((noinline)) void
smooth (float *x, int n_rows, int n)
{
  for (int row = 0; row < n_rows; row++) /* outer */
    for (int i = 1; i < n; i++)          /* inner */
      x[i] = x[i - 1] * 0.5F + (float) row;
}

__attribute__ ((noinline)) void
choose (int n)
{
  for (int i = 0; i < n; i++)
    switch (i % 8)
      {
      case 0:
        sink += 3;
        break;
      case 1:
        sink *= 5;
        break;
      case 2:
        sink -= 7;
        break;
      case 3:
        sink /= 9;
        break;
      case 4:
        sink = 1;
        break;
      default:
        break;
      }
}

int
main (int argc, char **argv)
{
  float *volatile x = xs;
  float *volatile y = ys;

  for (int round = 0; round < ROUNDS; round++)
    {
      scale (x, y, LENGTH + argc);
#ifndef ONLY_SCALE
      sink = sum (x, LENGTH + argc);
      smooth (x, ROWS * argc, LENGTH + argc);
      choose (argc * 16);
#endif
    }
  return 0;
}
