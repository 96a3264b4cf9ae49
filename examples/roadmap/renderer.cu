// Traces rays among spheres, with soft shadows and reflections, and writes the picture as a BMP file.
//     heddle run examples/roadmap/renderer.cu [FILE [WIDTH]]
#include "common.h"

#include <cmath>
#include <cstdint>
#include <cstring>

#define ANYWHERE __host__ __device__ inline // the host traces some rows again, as a check

constexpr int SAMPLES = 32, BOUNCES = 4, SPHERES = 12;

struct Vector {
    float x, y, z;

    ANYWHERE Vector operator+(Vector b) const
    {
        return {x + b.x, y + b.y, z + b.z};
    }
    ANYWHERE Vector operator-(Vector b) const
    {
        return {x - b.x, y - b.y, z - b.z};
    }
    ANYWHERE Vector operator*(float factor) const
    {
        return {x * factor, y * factor, z * factor};
    }
    ANYWHERE Vector operator*(Vector b) const
    {
        return {x * b.x, y * b.y, z * b.z};
    }
    ANYWHERE float dot(Vector b) const
    {
        return x * b.x + y * b.y + z * b.z;
    }
    ANYWHERE Vector unit() const
    {
        return *this * (1 / sqrtf(dot(*this)));
    }
};

struct Sphere {
    Vector centre, colour;
    float radius, shine;
};

struct Hit {
    float distance;
    int sphere; // or -1 for the floor
};

// From -0.5 to 0.5.
ANYWHERE float jitter(uint32_t &seed)
{
    seed = seed * 747796405 + 2891336453;
    return int((seed ^ seed >> 16) * 277803737 >> 8) / 16777216.0f - 0.5f;
}

ANYWHERE Hit first_hit(const Sphere *spheres, Vector from, Vector direction)
{
    Hit hit = {direction.y < 0 ? -from.y / direction.y : INFINITY, -1};
    for (int i = 0; i < SPHERES; i++) {
        Vector offset = spheres[i].centre - from;
        float along = offset.dot(direction);
        float room = along * along - offset.dot(offset) + spheres[i].radius * spheres[i].radius;
        if (room > 0 && along > 0 && along - sqrtf(room) < hit.distance)
            hit = {along - sqrtf(room), i};
    }
    return hit;
}

ANYWHERE Vector sky(Vector direction)
{
    float height = fminf(fmaxf(2 * direction.y, 0), 1);
    return Vector{0.9f, 0.85f, 0.8f} * (1 - height) + Vector{0.2f, 0.4f, 0.85f} * height;
}

ANYWHERE Vector trace(const Sphere *spheres, Vector from, Vector direction, uint32_t &seed)
{
    Vector light = {0, 0, 0}, tint = {1, 1, 1};
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        Hit hit = first_hit(spheres, from, direction);
        if (hit.distance > 100)
            return light + tint * sky(direction);
        from = from + direction * hit.distance;
        float shade = int(floorf(from.x) + floorf(from.z)) % 2 ? 0.25f : 0.8f, shine = 0.15f;
        Vector normal = {0, 1, 0}, colour = {shade, shade, shade};
        if (hit.sphere >= 0) {
            normal = (from - spheres[hit.sphere].centre).unit();
            colour = spheres[hit.sphere].colour;
            shine = spheres[hit.sphere].shine;
        }
        from = from + normal * 0.001f;

        Vector sun = Vector{-4 + jitter(seed), 5 + jitter(seed), -2 + jitter(seed)}.unit();
        float lit = first_hit(spheres, from, sun).sphere < 0 ? fmaxf(normal.dot(sun), 0) : 0;
        float haze = hit.distance * hit.distance / (hit.distance * hit.distance + 900);
        light = light +
                tint * (sky(direction) * haze + colour * ((0.15f + 0.85f * lit) * (1 - shine) * (1 - haze)));
        tint = tint * (colour * 0.5f + Vector{0.5f, 0.5f, 0.5f}) * (shine * (1 - haze));
        direction = (direction - normal * (2 * direction.dot(normal))).unit();
    }
    return light;
}

ANYWHERE unsigned char to_byte(float sum)
{
    return int(255 * sqrtf(fminf(sum / SAMPLES, 1)));
}

// Blue, green and red, with y upwards, as in the file.
ANYWHERE uchar4 shade_pixel(const Sphere *spheres, int x, int y, int width, int height)
{
    uint32_t seed = (y * width + x) * 2654435761u;
    Vector sum = {0, 0, 0};
    for (int sample = 0; sample < SAMPLES; sample++) {
        float across = (x + jitter(seed) - width / 2) / width, up = (y + jitter(seed) - height / 2) / width;
        sum = sum + trace(spheres, {0, 2.4f, -8.5f}, Vector{across, up - 0.17f, 1}.unit(), seed);
    }
    return make_uchar4(to_byte(sum.z), to_byte(sum.y), to_byte(sum.x), 255);
}

__global__ void render(uchar4 *picture, const Sphere *spheres, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        picture[y * width + x] = shade_pixel(spheres, x, y, width, height);
}

// A mirror, in a ring of colours.
static std::vector<Sphere> arrange_spheres()
{
    std::vector<Sphere> spheres = {{{0, 1.4f, 0}, {0.9f, 0.9f, 0.9f}, 1.4f, 0.9f}};
    for (int i = 1; i < SPHERES; i++) {
        float angle = 2 * float(M_PI) * i / (SPHERES - 1);
        auto hue = [&](float phase) { return powf(0.55f + 0.45f * cosf(angle + phase), 2); };
        spheres.push_back(
            {{2.8f * sinf(angle), 0.5f, 2.8f * cosf(angle)}, {hue(0), hue(2.1f), hue(4.2f)}, 0.5f, 0.12f});
    }
    return spheres;
}

static void write_bmp(const char *path, const std::vector<uchar4> &picture, uint32_t width, uint32_t height)
{
    const uint32_t start = 54, bytes = picture.size() * sizeof(uchar4);
    const uint32_t header[13] = {start + bytes, 0, start, 40, width, height, 32 << 16 | 1, 0, bytes};
    FILE *file = fopen(path, "wb");
    if (!file || fputs("BM", file) < 0 || fwrite(header, sizeof header, 1, file) != 1 ||
        fwrite(picture.data(), bytes, 1, file) != 1 || fclose(file) != 0)
        fail((std::string("cannot write ") + path + ": " + strerror(errno)).c_str());
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "spheres.bmp";
    const int width = argc > 2 ? parse_number(argv[2], "the width", 64, 8192) : 960, height = width * 9 / 16;
    const std::vector<Sphere> spheres = arrange_spheres();
    DeviceArray<Sphere> scene(spheres);
    DeviceArray<uchar4> canvas(width * height);
    print_device();
    double kernel_ms = best_milliseconds([&] {
        render<<<dim3((width + 15) / 16, (height + 7) / 8), dim3(16, 8)>>>(canvas, scene, width, height);
        finish_kernels();
    });
    const std::vector<uchar4> picture = canvas.to_host();
    write_bmp(path, picture, width, height);
    printf("picture     %s, %d by %d, in %.1f ms\n", path, width, height, kernel_ms);

    // Device code fuses multiplications and additions, so a ray that grazes an edge may go the other way.
    int right = 0, count = 0;
    for (int y = 0; y < height; y += 8)
        for (int x = 0; x < width; x++, count++) {
            uchar4 a = picture[y * width + x], b = shade_pixel(spheres.data(), x, y, width, height);
            right += abs(a.x - b.x) + abs(a.y - b.y) + abs(a.z - b.z) <= 3;
        }
    bool passed = right >= 0.99 * count;
    printf("check       %s: %d of %d results agree\n", passed ? "PASSED" : "FAILED", right, count);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
