#include "common/image_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARK "// heddle-image "

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+-";

char *image_to_text(const struct image *image)
{
    const unsigned char *bytes = (const unsigned char *)image->header;
    size_t size = image->header->size;
    char *text = malloc(image->ptx_size + sizeof MARK + size / 3 * 4 + 8);
    if (!text)
        return NULL;
    char *end = stpcpy(stpcpy(text, image->ptx_size ? image->ptx : ""), MARK);
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        unsigned pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        *end++ = digits[pair >> (10 - bit % 8) & 63];
    }
    memcpy(end, "\n", sizeof "\n");
    return text;
}

static size_t decode(unsigned char *bytes, const char *text, const char *end)
{
    size_t size = 0;
    unsigned held = 0, bits = 0;
    for (const char *digit; text < end && *text && (digit = strchr(digits, *text)); text++) {
        held = held << 6 | (digit - digits);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            bytes[size++] = held >> bits;
        }
    }
    return size;
}

/* An editor may have changed the ends of the lines. */
static bool differs_only_in_space(const char *text, const char *end, const char *original)
{
    for (;; text++, original++) {
        while (text < end && isspace((unsigned char)*text))
            text++;
        while (*original && isspace((unsigned char)*original))
            original++;
        if (text == end || !*original || *text != *original)
            return text == end && !*original;
    }
}

bool image_text_is_marked(const char *text, size_t length)
{
    return memmem(text, length, MARK, strlen(MARK)) != NULL;
}

void *image_from_text(const char *text, size_t length)
{
    const char *mark = memmem(text, length, MARK, strlen(MARK));
    unsigned char *bytes = mark ? malloc(length) : NULL;
    struct image image;
    if (bytes && !image_open(&image, bytes, decode(bytes, mark + strlen(MARK), text + length)) &&
        differs_only_in_space(text, mark, image.ptx_size ? image.ptx : ""))
        return bytes;
    free(bytes);
    return NULL;
}
