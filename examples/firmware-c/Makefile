# Links a model into a C program for a Cortex-M0. `make check` runs that program under QEMU and
# compares its answers with treespec's. Needs arm-none-eabi-gcc and qemu-system-arm.

TREESPEC ?= treespec
SPEC = ../firmware/activity.toml
ROWS = ../../specs/data/synthetic_activity.csv

CC = arm-none-eabi-gcc
CFLAGS = -mcpu=cortex-m0 -mthumb -Os -std=c99 -ffreestanding -Wall -Wextra -pedantic -Werror
LDFLAGS = -nostdlib -T memory.ld
LDLIBS = -lgcc

.PHONY: check clean
.DELETE_ON_ERROR:

target/activity.elf: main.c memory.ld target/activity.h target/recording.inc
	$(CC) $(CFLAGS) -I target $(LDFLAGS) main.c $(LDLIBS) -o $@

target/activity.h: $(SPEC) $(ROWS) | target
	$(TREESPEC) compile $(SPEC) -o $@

# Each row's four inputs, as an initialiser.
target/recording.inc: $(ROWS) | target
	awk -F, 'NR > 1 { print "{" $$2 ", " $$3 ", " $$4 ", " $$5 "}," }' $< > $@

check: target/activity.elf
	qemu-system-arm -machine microbit -display none -monitor none -serial none -kernel $< \
	    -chardev file,id=answers,path=target/on-chip.txt -semihosting-config enable=on,chardev=answers
	$(TREESPEC) predict $(SPEC) $(ROWS) | tail -n +2 | diff - target/on-chip.txt
	@echo "the chip and the host agree on $$(wc -l < target/on-chip.txt) rows"

target:
	mkdir $@

clean:
	rm -rf target
