// NVTX's C++ interface: ranges that end with a scope or an owner, marks, and what describes them.
#ifndef NVTX3_CPP_DEFINITIONS_V1_0 // CUB asks for this name, and so that its own copy gives way
#define NVTX3_CPP_DEFINITIONS_V1_0

#include "nvToolsExt.h"

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace nvtx3
{
inline namespace v1
{
// A program names a domain with a type that has a static member `name`.
class domain
{
  public:
    struct global {
    };

    template <class D = global> static const domain &get() noexcept
    {
        static const domain only{create(static_cast<D *>(nullptr))};
        return only;
    }

    domain(const domain &) = delete;
    domain &operator=(const domain &) = delete;
    operator nvtxDomainHandle_t() const noexcept
    {
        return handle;
    }

  private:
    explicit domain(nvtxDomainHandle_t made) noexcept : handle(made)
    {
    }
    static nvtxDomainHandle_t create(global *) noexcept
    {
        return nullptr;
    }
    static nvtxDomainHandle_t named(const char *name) noexcept
    {
        return nvtxDomainCreateA(name);
    }
    static nvtxDomainHandle_t named(const wchar_t *name) noexcept
    {
        return nvtxDomainCreateW(name);
    }
    template <class D> static nvtxDomainHandle_t create(D *) noexcept
    {
        return named(D::name);
    }

    nvtxDomainHandle_t handle;
};

struct rgb {
    using component_type = uint8_t;
    constexpr rgb(uint8_t r, uint8_t g, uint8_t b) noexcept : red(r), green(g), blue(b)
    {
    }
    uint8_t red, green, blue;
};

struct argb : rgb {
    constexpr argb(uint8_t a, uint8_t r, uint8_t g, uint8_t b) noexcept : rgb(r, g, b), alpha(a)
    {
    }
    uint8_t alpha;
};

class color
{
  public:
    using value_type = uint32_t;
    constexpr color(uint32_t code) noexcept : value(code)
    {
    }
    constexpr color(argb c) noexcept : value(uint32_t{c.alpha} << 24 | c.red << 16 | c.green << 8 | c.blue)
    {
    }
    constexpr color(rgb c) noexcept : color(argb(0xff, c.red, c.green, c.blue))
    {
    }
    constexpr uint32_t get_value() const noexcept
    {
        return value;
    }
    constexpr nvtxColorType_t get_type() const noexcept
    {
        return NVTX_COLOR_ARGB;
    }

  private:
    uint32_t value;
};

class category
{
  public:
    using id_type = uint32_t;
    constexpr explicit category(uint32_t number) noexcept : id(number)
    {
    }
    constexpr uint32_t get_id() const noexcept
    {
        return id;
    }

  private:
    uint32_t id;
};

template <class D = domain::global> class named_category_in : public category
{
  public:
    named_category_in(uint32_t number, const char *) noexcept : category(number)
    {
    }
    named_category_in(uint32_t number, const wchar_t *) noexcept : category(number)
    {
    }

    template <class C> static const named_category_in &get() noexcept
    {
        static const named_category_in only(C::id, C::name);
        return only;
    }
};

template <class D = domain::global> class registered_string_in
{
  public:
    explicit registered_string_in(const char *text) noexcept
        : handle(nvtxDomainRegisterStringA(domain::get<D>(), text))
    {
    }
    explicit registered_string_in(const wchar_t *text) noexcept
        : handle(nvtxDomainRegisterStringW(domain::get<D>(), text))
    {
    }
    template <class Character>
    explicit registered_string_in(const std::basic_string<Character> &text) noexcept
        : registered_string_in(text.c_str())
    {
    }
    nvtxStringHandle_t get_handle() const noexcept
    {
        return handle;
    }

    template <class M> static const registered_string_in &get() noexcept
    {
        static const registered_string_in only(M::message);
        return only;
    }

  private:
    nvtxStringHandle_t handle;
};

// It refers to its text, and does not copy it.
class message
{
  public:
    using value_type = nvtxMessageValue_t;
    message(const char *text) noexcept : type(NVTX_MESSAGE_TYPE_ASCII)
    {
        value.ascii = text;
    }
    message(const wchar_t *text) noexcept : type(NVTX_MESSAGE_TYPE_UNICODE)
    {
        value.unicode = text;
    }
    template <class Character>
    message(const std::basic_string<Character> &text) noexcept : message(text.c_str())
    {
    }
    message(nvtxStringHandle_t text) noexcept : type(NVTX_MESSAGE_TYPE_REGISTERED)
    {
        value.registered = text;
    }
    template <class D> message(const registered_string_in<D> &text) noexcept : message(text.get_handle())
    {
    }
    value_type get_value() const noexcept
    {
        return value;
    }
    nvtxMessageType_t get_type() const noexcept
    {
        return type;
    }

  private:
    nvtxMessageType_t type;
    value_type value{};
};

class payload
{
  public:
    using value_type = nvtxEventAttributes_t::payload_t;
    explicit payload(uint64_t number) noexcept : type(NVTX_PAYLOAD_TYPE_UNSIGNED_INT64)
    {
        value.ullValue = number;
    }
    explicit payload(int64_t number) noexcept : type(NVTX_PAYLOAD_TYPE_INT64)
    {
        value.llValue = number;
    }
    explicit payload(double number) noexcept : type(NVTX_PAYLOAD_TYPE_DOUBLE)
    {
        value.dValue = number;
    }
    explicit payload(uint32_t number) noexcept : type(NVTX_PAYLOAD_TYPE_UNSIGNED_INT32)
    {
        value.uiValue = number;
    }
    explicit payload(int32_t number) noexcept : type(NVTX_PAYLOAD_TYPE_INT32)
    {
        value.iValue = number;
    }
    explicit payload(float number) noexcept : type(NVTX_PAYLOAD_TYPE_FLOAT)
    {
        value.fValue = number;
    }
    value_type get_value() const noexcept
    {
        return value;
    }
    nvtxPayloadType_t get_type() const noexcept
    {
        return type;
    }

  private:
    nvtxPayloadType_t type;
    value_type value{};
};

// Made of any of the above, in any order. Of two of a kind, the first counts.
class event_attributes
{
  public:
    using value_type = nvtxEventAttributes_t;

    event_attributes() noexcept
    {
        value.version = NVTX_VERSION;
        value.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    }

    template <class First, class... Rest>
    explicit event_attributes(const First &first, const Rest &...rest) noexcept : event_attributes(rest...)
    {
        set(first);
    }

    const value_type *get() const noexcept
    {
        return &value;
    }

  private:
    void set(const category &c) noexcept
    {
        value.category = c.get_id();
    }
    void set(const color &c) noexcept
    {
        value.colorType = c.get_type(), value.color = c.get_value();
    }
    void set(const payload &p) noexcept
    {
        value.payloadType = p.get_type(), value.payload = p.get_value();
    }
    void set(const message &m) noexcept
    {
        value.messageType = m.get_type(), value.message = m.get_value();
    }

    value_type value{};
};

template <class D = domain::global> class scoped_range_in
{
  public:
    template <class... Attributes> explicit scoped_range_in(const Attributes &...attributes) noexcept
    {
        nvtxDomainRangePushEx(domain::get<D>(), event_attributes(attributes...).get());
    }

    scoped_range_in(const scoped_range_in &) = delete;
    scoped_range_in &operator=(const scoped_range_in &) = delete;
    ~scoped_range_in() noexcept
    {
        nvtxDomainRangePop(domain::get<D>());
    }
};

class range_handle
{
  public:
    using value_type = nvtxRangeId_t;
    constexpr range_handle(std::nullptr_t = nullptr) noexcept : id(0)
    {
    }
    constexpr explicit range_handle(nvtxRangeId_t number) noexcept : id(number)
    {
    }
    constexpr explicit operator bool() const noexcept
    {
        return id != 0;
    }
    constexpr nvtxRangeId_t get_value() const noexcept
    {
        return id;
    }
    friend constexpr bool operator==(range_handle a, range_handle b) noexcept
    {
        return a.id == b.id;
    }
    friend constexpr bool operator!=(range_handle a, range_handle b) noexcept
    {
        return a.id != b.id;
    }

  private:
    nvtxRangeId_t id;
};

template <class D = domain::global, class... Attributes>
range_handle start_range_in(const Attributes &...attributes) noexcept
{
    return range_handle(nvtxDomainRangeStartEx(domain::get<D>(), event_attributes(attributes...).get()));
}

template <class D = domain::global> void end_range_in(range_handle range) noexcept
{
    nvtxDomainRangeEnd(domain::get<D>(), range.get_value());
}

template <class D = domain::global, class... Attributes>
void mark_in(const Attributes &...attributes) noexcept
{
    nvtxDomainMarkEx(domain::get<D>(), event_attributes(attributes...).get());
}

template <class... Attributes> range_handle start_range(const Attributes &...attributes) noexcept
{
    return start_range_in(attributes...);
}

inline void end_range(range_handle range) noexcept
{
    end_range_in(range);
}

template <class... Attributes> void mark(const Attributes &...attributes) noexcept
{
    mark_in(attributes...);
}

template <class D = domain::global> class unique_range_in
{
  public:
    template <class... Attributes>
    explicit unique_range_in(const Attributes &...attributes) noexcept
        : range(start_range_in<D>(attributes...))
    {
    }

  private:
    struct ender {
        using pointer = range_handle;
        void operator()(range_handle handle) const noexcept
        {
            end_range_in<D>(handle);
        }
    };

    std::unique_ptr<range_handle, ender> range;
};

using named_category = named_category_in<>;
using registered_string = registered_string_in<>;
using scoped_range = scoped_range_in<>;
using unique_range = unique_range_in<>;
} // namespace v1
} // namespace nvtx3

// A range for the rest of the function, under its name.
#define NVTX3_V1_FUNC_RANGE_IN(D) const ::nvtx3::v1::scoped_range_in<D> __nvtx3_range{__func__};
#define NVTX3_V1_FUNC_RANGE_IF_IN(D, condition)                             \
    const ::std::unique_ptr<::nvtx3::v1::scoped_range_in<D>> __nvtx3_range{ \
        (condition) ? new ::nvtx3::v1::scoped_range_in<D>{__func__} : nullptr};
#define NVTX3_V1_FUNC_RANGE() NVTX3_V1_FUNC_RANGE_IN(::nvtx3::v1::domain::global)
#define NVTX3_V1_FUNC_RANGE_IF(condition) NVTX3_V1_FUNC_RANGE_IF_IN(::nvtx3::v1::domain::global, condition)
#define NVTX3_FUNC_RANGE NVTX3_V1_FUNC_RANGE
#define NVTX3_FUNC_RANGE_IF NVTX3_V1_FUNC_RANGE_IF
#define NVTX3_FUNC_RANGE_IN NVTX3_V1_FUNC_RANGE_IN
#define NVTX3_FUNC_RANGE_IF_IN NVTX3_V1_FUNC_RANGE_IF_IN

#endif
