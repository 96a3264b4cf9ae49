/* PGM and PPM pictures, files of numbers, and comparisons, for programs that follow the CUDA samples. */
#pragma GCC system_header

/* A project's own copy wins, wherever it is on the path. */
#if __has_include_next(<helper_image.h>)
#include_next <helper_image.h>
#elif !defined(COMMON_HELPER_IMAGE_H_) && !defined(HELPER_IMAGE_H)
#define COMMON_HELPER_IMAGE_H_
#define HELPER_IMAGE_H

#include <algorithm>
#include <assert.h>
#include <helper_string.h>
#include <iostream>
#include <iterator>
#include <limits>
#include <math.h>
#include <stdint.h>
#include <vector>

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

namespace __heddle_helper
{
inline bool complain(const char *path, const char *problem)
{
    fprintf(stderr, "%s: %s\n", path, problem);
    return false;
}

/* What stands for white: 255, or 1 in a floating type. */
template <class T> inline T white()
{
    return std::numeric_limits<T>::is_integer ? (T)255 : (T)1;
}

inline std::istream &skip_comments(std::istream &file)
{
    for (std::string comment; (file >> std::ws).peek() == '#';)
        std::getline(file, comment);
    return file;
}

inline unsigned read_field(std::istream &file)
{
    unsigned number = 0;
    skip_comments(file) >> number;
    return number;
}

/* Allocates *data with malloc, unless it is set. With `padded`, each pixel gets a fourth channel of 0. */
template <class T>
inline bool load(const char *path, T **data, unsigned *width, unsigned *height, bool padded = false)
{
    std::ifstream file(path, std::ios::binary);
    std::string kind;
    if (!(file >> kind) || (kind != "P5" && kind != "P6"))
        return complain(path, "cannot be read as a binary PGM or PPM picture");
    size_t across = read_field(file), down = read_field(file), most = read_field(file);
    size_t channels = kind == "P5" ? 1 : 3, step = padded ? 4 : channels;
    file.get();
    std::string bytes((std::istreambuf_iterator<char>(file)), std::istreambuf_iterator<char>());
    if (!file || most > 255 || bytes.size() / channels < across * down)
        return complain(path, "the picture is cut short, or has more than 8 bits in a channel");
    if (!*data && !(*data = (T *)malloc(across * down * step * sizeof(T))))
        return complain(path, "there is no memory for the picture");
    for (size_t i = 0; i < across * down; i++)
        for (size_t c = 0; c < step; c++)
            (*data)[i * step + c] =
                c < channels ? (unsigned char)bytes[i * channels + c] * white<T>() / 255 : 0;
    *width = across;
    *height = down;
    return true;
}

template <class T>
inline bool save(const char *path, const T *data, size_t width, size_t height, size_t channels, size_t step)
{
    std::ofstream file(path, std::ios::binary);
    file << (channels == 1 ? "P5\n" : "P6\n") << width << '\n' << height << "\n255\n";
    for (size_t i = 0; i < width * height; i++)
        for (size_t c = 0; c < channels; c++)
            file.put((char)(int)(data[i * step + c] * 255 / white<T>()));
    return file.flush() || complain(path, "cannot be written");
}

/* `threshold` is the share of the elements that may be further apart than `epsilon`. */
template <class T> inline bool agree(const T *a, const T *b, size_t count, double epsilon, float threshold)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += !(fabs((double)a[i] - (double)b[i]) <= epsilon);
    return wrong == 0 || wrong < count * threshold;
}

inline bool files_agree(const char *first, const char *second, float epsilon, float threshold, bool padded)
{
    unsigned char *a = NULL, *b = NULL;
    unsigned sides[4];
    bool same = load(first, &a, sides, sides + 1, padded) && load(second, &b, sides + 2, sides + 3, padded) &&
                sides[0] == sides[2] && sides[1] == sides[3] &&
                agree(a, b, (size_t)sides[0] * sides[1] * (padded ? 4 : 1), epsilon, threshold);
    free(a);
    free(b);
    return same;
}
} // namespace __heddle_helper

template <class T> inline bool sdkLoadPGM(const char *path, T **data, unsigned *width, unsigned *height)
{
    return __heddle_helper::load(path, data, width, height);
}

template <class T> inline bool sdkLoadPPM4(const char *path, T **data, unsigned *width, unsigned *height)
{
    unsigned char *bytes = NULL;
    bool loaded = __heddle_helper::load(path, &bytes, width, height, true);
    *data = (T *)bytes;
    return loaded;
}

inline bool sdkLoadPPM4ub(const char *path, unsigned char **data, unsigned *width, unsigned *height)
{
    return sdkLoadPPM4(path, data, width, height);
}

inline bool sdkLoadPPMub(const char *path, unsigned char **data, unsigned *width, unsigned *height)
{
    return __heddle_helper::load(path, data, width, height);
}

template <class T> inline bool sdkSavePGM(const char *path, T *data, unsigned width, unsigned height)
{
    return __heddle_helper::save(path, data, width, height, 1, 1);
}

inline bool sdkSavePPM4ub(const char *path, unsigned char *data, unsigned width, unsigned height)
{
    return __heddle_helper::save(path, data, width, height, 3, 4);
}

/* Allocates *data with malloc, unless it is set; then *count must be the file's. */
template <class T> inline bool sdkReadFile(const char *path, T **data, unsigned *count, bool /* verbose */)
{
    std::ifstream file(path);
    if (!file)
        return __heddle_helper::complain(path, "cannot be read");
    std::vector<T> numbers;
    for (double number; __heddle_helper::skip_comments(file) >> number;)
        numbers.push_back((T)number);
    if (*data ? *count != numbers.size() : !(*data = (T *)malloc(numbers.size() * sizeof(T))))
        return __heddle_helper::complain(path, "its numbers do not fit the array");
    *count = numbers.size();
    std::copy(numbers.begin(), numbers.end(), *data);
    return true;
}

template <class T, class Epsilon>
inline bool sdkWriteFile(const char *path, const T *data, unsigned count, Epsilon epsilon, bool /* verbose */,
                         bool append = false)
{
    std::ofstream file(path, append ? std::ios::app : std::ios::out);
    file << "# " << epsilon << '\n';
    for (unsigned i = 0; i < count; i++)
        file << data[i] << ' ';
    return (file << std::endl) || __heddle_helper::complain(path, "cannot be written");
}

inline void sdkDumpBin(void *data, unsigned bytes, const char *path)
{
    if (!std::ofstream(path, std::ios::binary).write((const char *)data, bytes).flush())
        __heddle_helper::complain(path, "cannot be written");
}

template <class T, class Epsilon>
inline bool compareData(const T *reference, const T *data, unsigned count, Epsilon epsilon, float threshold)
{
    return __heddle_helper::agree(reference, data, count, epsilon, threshold);
}

template <class T, class Epsilon>
inline bool compareDataAsFloatThreshold(const T *reference, const T *data, unsigned count, Epsilon epsilon,
                                        float threshold)
{
    return __heddle_helper::agree(reference, data, count, MAX((double)epsilon, 1e-3), threshold);
}

/* Whether the error's norm is below `epsilon` times the reference's. */
inline bool sdkCompareL2fe(const float *reference, const float *data, unsigned count, float epsilon)
{
    double error = 0, size = 0;
    for (unsigned i = 0; i < count; i++) {
        double expected = reference[i], difference = expected - data[i];
        error += difference * difference;
        size += expected * expected;
    }
    return sqrt(error) < epsilon * sqrt(size);
}

inline bool sdkComparePGM(const char *path, const char *reference, float epsilon, float threshold, bool)
{
    return __heddle_helper::files_agree(path, reference, epsilon, threshold, false);
}

inline bool sdkComparePPM(const char *path, const char *reference, float epsilon, float threshold, bool)
{
    return __heddle_helper::files_agree(path, reference, epsilon, threshold, true);
}

#endif
