// The functions that a header may need, of which it gets only those that it calls.
//
// Each follows a line that names it, and `@name` stands for the full name of a helper.
// `$T` is the type that the helper is asked for, and passes on to the helpers that it calls.
// `$MISSING` is that type's missing value.

//= rounded
/* Keeps the compiler from fusing a product with the sum that follows, which rounds differently. */
TREESPEC_INLINE $T @rounded($T value) {
    volatile $T stored = value;
    return stored;
}

//= special
/* The float that has these bits. */
TREESPEC_INLINE float @special(uint32_t bits) {
    union { uint32_t bits; float value; } both = {bits};
    return both.value;
}

//= nan
TREESPEC_INLINE $T @nan(void) {
    return ($T)@special(0x7fc00000);
}

//= infinity
TREESPEC_INLINE $T @infinity(void) {
    return ($T)@special(0x7f800000);
}

//= unless_marker
/* NaN if `number` is the one that marks a missing value in its column. */
TREESPEC_INLINE $T @unless_marker($T number, $T marker) {
    return number == marker ? @nan() : number;
}

//= level
/* The level that a cell is the index of, in a column that has `count` levels, or else -1. */
TREESPEC_INLINE int @level($T cell, int count) {
    return cell >= 0 && cell < ($T)count && ($T)(int)cell == cell ? (int)cell : -1;
}

//= level_or_last
/* A cell's level, in a column whose last level stands for every number that is no level's index. */
TREESPEC_INLINE int @level_or_last($T cell, int count) {
    return @level(cell, count) < 0 && cell == cell ? count - 1 : @level(cell, count);
}

//= level_cell
TREESPEC_INLINE $T @level_cell(int level) {
    return level < 0 ? $MISSING : ($T)level;
}

//= level_or_count
TREESPEC_INLINE unsigned @level_or_count(int level, unsigned count) {
    return (unsigned)level < count ? (unsigned)level : count;
}

//= has
/* Whether a set has a level. It has a bit for each of `count` levels, and one for a missing value. */
TREESPEC_INLINE bool @has(const uint8_t *set, unsigned count, int level) {
    unsigned bit = @level_or_count(level, count);
    return (set[bit / 8] >> bit % 8) & 1;
}

//= pick
/* `condition ? a : b`, without a jump. */
TREESPEC_INLINE uint32_t @pick(bool condition, uint32_t a, uint32_t b) {
    return b + (a - b) * condition;
}

//= add_share
TREESPEC_INLINE void @add_share($T *sums, $T share, const $T *answer, int count) {
    for (int k = 0; k < count; k++) {
        sums[k] += @rounded(share * answer[k]);
    }
}

//= greatest
/* The position of the first of the greatest values. */
TREESPEC_INLINE uint32_t @greatest(const $T *values, uint32_t count) {
    uint32_t best = 0;
    for (uint32_t k = 1; k < count; k++) {
        if (values[k] > values[best]) {
            best = k;
        }
    }
    return best;
}

//= exp
/* e to the power x, with the same bits on every target. */
TREESPEC_INLINE double @exp(double x) {
    static const double factorials[] = {
        479001600.0, 39916800.0, 3628800.0, 362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0,
    };
    if (!(x >= -708.0 && x <= 709.0)) {
        return x < 0 ? 0.0 : x > 0 ? @infinity() : x;
    }
    /* x = n ln(2) + r, where n is the nearest whole number, and the even one in a tie. */
    double exact = @rounded(x * 1.4426950408889634);
    int n = (int)exact;
    double rest = exact - n, size = rest < 0 ? -rest : rest;
    if (size > 0.5 || (size == 0.5 && n % 2 != 0)) {
        n += rest < 0 ? -1 : 1;
    }
    double r = x - @rounded(n * 0.6931471803691238) - @rounded(n * 1.9082149292705877e-10);
    double series = 1.0 / 6227020800.0;
    for (int k = 0; k < 11; k++) {
        series = @rounded(series * r) + 1.0 / factorials[k];
    }
    double power = 1.0, factor = n < 0 ? 0.5 : 2.0;
    for (int bits = n < 0 ? -n : n; bits > 0; bits /= 2) {
        power *= bits % 2 ? factor : 1.0;
        factor *= bits > 1 ? factor : 1.0;
    }
    return @rounded((1.0 + (r + @rounded(r * r * series))) * power);
}

//= softplus
/* ln(1 + exp(x)), with the same bits on every target. */
TREESPEC_INLINE double @softplus(double x) {
    double y = @exp(x < 0 ? x : -x), z = y / (2.0 + y), series = 0.0;
    for (int power = 35; power > 0; power -= 2) {
        series = @rounded(series * (z * z)) + 1.0 / power;
    }
    return (x > 0 ? x : 0.0) + @rounded(2.0 * z * series);
}

//= softmax
TREESPEC_INLINE void @softmax($T *values, uint32_t count) {
    double most = (double)values[@greatest(values, count)], total = 0.0;
    for (uint32_t k = 0; k < count; k++) {
        total += @exp((double)values[k] - most);
    }
    for (uint32_t k = 0; k < count; k++) {
        values[k] = ($T)(@exp((double)values[k] - most) / total);
    }
}

//= calibrate
/* Follows the last segment that starts at or below the probability, or else the first. A segment
   is its start, its lowest value, its slope and its highest value. */
TREESPEC_INLINE double @calibrate(double probability, const double (*segments)[4], int count) {
    const double *segment = segments[--count];
    while (count > 0 && segment[0] > probability) {
        segment = segments[--count];
    }
    double calibrated = segment[1] + @rounded((probability - segment[0]) * segment[2]);
    return calibrated < segment[3] ? calibrated : segment[3];
}

//= weighted
TREESPEC_INLINE double @weighted(double probability, double cost) {
    return @rounded(probability * cost);
}

//= cheapest
/* The first of the classes with the least expected cost. Costs have a row for each actual class. */
TREESPEC_INLINE uint32_t @cheapest(const $T *probabilities, const double *costs, uint32_t count) {
    uint32_t best = 0;
    double least = 0.0;
    for (uint32_t predicted = 0; predicted < count; predicted++) {
        double cost = 0.0;
        for (uint32_t actual = 0; actual < count; actual++) {
            cost += @weighted((double)probabilities[actual], costs[actual * count + predicted]);
        }
        if (predicted == 0 || cost < least) {
            best = predicted;
            least = cost;
        }
    }
    return best;
}

//= log2
/* The logarithm to base 2, exact at powers of two, with the same bits on every target. */
TREESPEC_INLINE double @log2(double x) {
    if (!(x > 0 && x < @infinity())) {
        return x == 0 ? -@infinity() : x < 0 ? @nan() : x;
    }
    /* Brings x between the square roots of 1/2 and 2. */
    int exponent = 0;
    for (; x < 1.0; exponent -= 16) {
        x *= 65536.0;
    }
    for (; x > 1.4142135623730951; exponent++) {
        x *= 0.5;
    }
    double s = (x - 1.0) / (x + 1.0), series = 0.0;
    for (int odd = 23; odd > 0; odd -= 2) {
        series = @rounded(series * (s * s)) + 1.0 / odd;
    }
    return exponent + @rounded(2.0 * s * series * 1.4426950408889634);
}

//= absent
TREESPEC_INLINE bool @absent($T a) {
    return $IS_MISSING;
}

//= is_missing
TREESPEC_INLINE $T @is_missing($T a) {
    return ($T)@absent(a);
}

//= truth
/* Whether something holds of `a` and `b`, as 0 or 1. It is missing if either of them is. */
TREESPEC_INLINE $T @truth(bool holds, $T a, $T b) {
    return @absent(a) || @absent(b) ? $MISSING : ($T)holds;
}

//= abs
TREESPEC_INLINE $T @abs($T a) {
    return a < 0 ? -a : a == 0 ? 0 : a;
}

//= min
TREESPEC_INLINE $T @min($T a, $T b) {
    return b < a || @absent(b) ? b : a;
}

//= max
TREESPEC_INLINE $T @max($T a, $T b) {
    return b > a || @absent(b) ? b : a;
}

//= less
TREESPEC_INLINE $T @less($T a, $T b) {
    return @truth(a < b, a, b);
}

//= at_most
TREESPEC_INLINE $T @at_most($T a, $T b) {
    return @truth(a <= b, a, b);
}

//= equal
TREESPEC_INLINE $T @equal($T a, $T b) {
    return @truth(a == b, a, b);
}

//= unequal
TREESPEC_INLINE $T @unequal($T a, $T b) {
    return @truth(a != b, a, b);
}

//= and
TREESPEC_INLINE $T @and($T a, $T b) {
    return a == 0 || b == 0 ? 0 : @truth(true, a, b);
}

//= or
TREESPEC_INLINE $T @or($T a, $T b) {
    return a == 1 || b == 1 ? 1 : @truth(false, a, b);
}

//= one_of
TREESPEC_INLINE $T @one_of($T a, const $T *choices, int count) {
    int at = 0;
    while (at < count && choices[at] != a) {
        at++;
    }
    return @truth(at < count, a, a);
}

//= remainder
/* The exact remainder, with the sign of the divisor, by long division. */
TREESPEC_INLINE $T @remainder($T a, $T b) {
    $T rest = @abs(a), size = @abs(b), step = size;
    if (!(rest < @infinity() && size > 0)) {
        return @nan();
    }
    while (step + step <= rest) {
        step += step;
    }
    for (; rest >= size; step /= 2) {
        rest -= rest >= step ? step : 0;
    }
    rest = a < 0 ? -rest : a == 0 ? a : rest;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

//= modulo
/* The divisor is positive, and the result is never negative. */
TREESPEC_INLINE $T @modulo($T a, $T b) {
    return a % b < 0 ? a % b + b : a % b;
}

//= space
/* How many bytes the white space or invisible mark at the start of some UTF-8 takes. */
TREESPEC_INLINE size_t @space(const unsigned char *text) {
    if (text[0] < 0xc2 || text[1] == 0) {
        return text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r');
    }
    if (text[0] == 0xc2) {
        return text[1] == 0x85 || text[1] == 0xa0 ? 2 : 0;
    }
    uint32_t bytes = (uint32_t)text[0] << 16 | (uint32_t)text[1] << 8 | text[2];
    bool is_space = (bytes >= 0xe28080 && bytes <= 0xe2808b) || bytes == 0xe19a80 ||
                    bytes == 0xe280a8 || bytes == 0xe280a9 || bytes == 0xe280af ||
                    bytes == 0xe2819f || bytes == 0xe38080 || bytes == 0xefbbbf;
    return is_space ? 3 : 0;
}

//= spelling
typedef struct {
    const char *text;
    int level;
} @spelling;

//= search_spellings
/* Finds a text among sorted spellings. With `fold`, the text is put in lower case. */
TREESPEC_INLINE const @spelling *@search_spellings(
    const @spelling *spellings, size_t count, const unsigned char *text, size_t length, bool fold) {
    while (count > 0) {
        const @spelling *middle = spellings + count / 2;
        int order = 0;
        for (size_t k = 0; order == 0 && k <= length; k++) {
            int byte = k < length ? text[k] : 0;
            order = (fold && byte >= 'A' && byte <= 'Z' ? byte + 32 : byte) - (unsigned char)middle->text[k];
        }
        if (order == 0) {
            return middle;
        }
        spellings = order > 0 ? middle + 1 : spellings;
        count = order > 0 ? (count - 1) / 2 : count / 2;
    }
    return NULL;
}

//= find_label
/* Without its surrounding space, a text must match one of the first `exact` spellings, or else one
   of the `loose` ones after them, in any case and with or without a final `.0` or `.`. */
TREESPEC_INLINE int @find_label(
    const char *label, const @spelling *spellings, size_t exact, size_t loose, int unseen) {
    const unsigned char *text = (const unsigned char *)(label ? label : "");
    size_t length = 0;
    while (@space(text) > 0) {
        text += @space(text);
    }
    for (size_t at = 0; text[at] != 0;) {
        size_t space = @space(text + at);
        at += space > 0 ? space : 1;
        length = space > 0 ? length : at;
    }
    const @spelling *found = @search_spellings(spellings, exact, text, length, false);
    if (length >= 2 && text[length - 2] == '.' && text[length - 1] == '0') {
        length -= 2;
    } else if (length >= 1 && text[length - 1] == '.') {
        length -= 1;
    }
    found = found ? found : @search_spellings(spellings + exact, loose, text, length, true);
    return found ? found->level : unseen;
}

//= bits_at
/* At least 25 bits of a table, from the bit at `position` up. */
TREESPEC_INLINE uint32_t @bits_at(const uint8_t *table, uint32_t position) {
    const uint8_t *at = table + position / 8;
    return (at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24) >> position % 8;
}

//= float_key
/* An integer that orders numbers as they compare, or `missing` for NaN. It needs no float instruction. */
TREESPEC_OUT_OF_LINE int32_t @float_key(float number, int32_t missing) {
    union { float value; int32_t bits; } both = {number};
    int32_t size = both.bits & INT32_MAX;
    return size > 0x7f800000 ? missing : both.bits < 0 ? -size : size;
}

//= double_key
/* An integer that orders numbers as they compare, or `missing` for NaN. It needs no float instruction. */
TREESPEC_OUT_OF_LINE int64_t @double_key(double number, int64_t missing) {
    union { double value; int64_t bits; } both = {number};
    int64_t size = both.bits & INT64_MAX;
    return size > 0x7ff0000000000000 ? missing : both.bits < 0 ? -size : size;
}
