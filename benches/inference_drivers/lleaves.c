/* Times the object file that lleaves compiled, as timing.rs times Rust. Needs -DCOLUMNS. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void forest_root(const double* rows, double* out, int first, int end);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static void report(const char* name, const double* cells, int rows, int rows_per_call) {
  double* out = malloc(rows * sizeof(double));
  double start = now(), best = 1e300, sum = 0;
  for (int pass = 0; pass < 3 || now() - start < 6e7; pass++) {
    for (int row = 0; row < rows; row++) out[row] = 0;
    double before = now();
    for (int row = 0; row < rows; row += rows_per_call) forest_root(cells, out, row, row + rows_per_call);
    double taken = now() - before;
    if (taken < best) best = taken;
  }
  for (int row = 0; row < rows; row++) sum += out[row];
  printf("%s %f %f\n", name, best / rows, sum / rows);
}

int main(int argc, char** argv) {
  FILE* file = fopen(argv[1], "rb");
  fseek(file, 0, SEEK_END);
  int rows = ftell(file) / sizeof(float) / COLUMNS;
  rewind(file);
  double* cells = malloc(sizeof(double) * rows * COLUMNS);
  for (int at = 0; at < rows * COLUMNS; at++) {
    float cell;
    if (fread(&cell, sizeof cell, 1, file) != 1) return 1;
    cells[at] = cell;
  }
  report("lleaves", cells, rows, rows);
  report("lleaves_row", cells, rows, 1);
}
