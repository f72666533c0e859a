/* Times tl2cgen's `predict` as timing.rs times Rust. Needs -DCOLUMNS, -DCELL and -DQUANTIZED. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "header.h"

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char** argv) {
  FILE* file = fopen(argv[1], "rb");
  fseek(file, 0, SEEK_END);
  size_t rows = ftell(file) / sizeof(float) / COLUMNS;
  rewind(file);
  union Entry* cells = malloc(rows * COLUMNS * sizeof(union Entry));
  for (size_t at = 0; at < rows * COLUMNS; at++) {
    float cell;
    if (fread(&cell, sizeof cell, 1, file) != 1) return 1;
    cells[at].fvalue = cell;
  }

  CELL* out = malloc(rows * sizeof(CELL));
  double start = now(), best = 1e300, sum = 0;
  for (int pass = 0; pass < 3 || now() - start < 6e7; pass++) {
    memset(out, 0, rows * sizeof(CELL));
    double before = now();
    for (size_t row = 0; row < rows; row++) {
      /* Quantizing overwrites the row. */
      union Entry copy[COLUMNS], *given = cells + row * COLUMNS;
      predict(QUANTIZED ? memcpy(copy, given, sizeof copy) : given, 0, out + row);
    }
    double taken = now() - before;
    if (taken < best) best = taken;
  }
  for (size_t row = 0; row < rows; row++) sum += out[row];
  printf("tl2cgen %f %f\n", best / rows, sum / rows);
}
