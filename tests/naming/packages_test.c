#include "naming/packages.h"
#include "support/test.h"

static void each_language_has_its_packages(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        // C, and what is no function
        {"main", ""},
        {"", ""},
        {"parse.cold", ""},
        {"parse.part.0.isra.0", ""},
        {"memcpy@@GLIBC_2.14", ""},
        {"memcpy@plt", ""},
        {"[truncated]", ""},
        {".omp_outlined.", ""},
        // C++
        {"std::vector<ns::item>::push_back", "std"},
        {"llvm::sys::fs::status(int, llvm::sys::fs::file_status&)", "llvm"},
        {"unsigned long boost::hash<std::pair<int, int> >(int) const", "boost"},
        {"std::string ns::name<int>()", "ns"},
        {"ns::operator<<", "ns"},
        {"ns::box::operator new", "ns"},
        {"operator new(unsigned long)", ""},
        {"Box<ns::item>::size", "Box"},
        {"sort<std::string>", ""},
        {"(anonymous namespace)::helper", ""},
        {"ns::(anonymous namespace)::helper", "ns"},
        {"ns::parse(char const*) [clone .cold]", "ns"},
        {"non-virtual thunk to ns::box::size()", "ns"},
        // Rust
        {"core::ptr::drop_in_place<alloc::string::String>", "core"},
        {"<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop", "alloc"},
        {"<&T as core::fmt::Debug>::fmt", "core"},
        {"core::slice::<impl [T]>::sort", "core"},
        {"serde_json::de::from_str::{{closure}}", "serde_json"},
        // Java and .NET
        {"void com.shop.Cart.add(com.shop.Item, int)", "com.shop"},
        {"java.lang.String[] java.lang.String.split(java.lang.String)", "java.lang"},
        {"void com.shop.Cart.<init>(int)", "com.shop"},
        {"void Main.main(java.lang.String[])", ""},
        {"Ljava/util/HashMap;::get", "java.util"},
        {"java/util/HashMap.get", "java.util"},
        {"java.util.HashMap$Node.getKey", "java.util"},
        {"instance void [Shop] Shop.Cart.Basket::Add(int32)[OptimizedTier1]", "Shop.Cart"},
        // Go
        {"main.main", "main"},
        {"main.worker.func1", "main"},
        {"main.tree.Walk.func1", "main"},
        {"sync.(*Mutex).Lock", "sync"},
        {"time.Time.Add", "time"},
        {"net/http.(*conn).serve", "net/http"},
        {"github.com/User/repo/store.Get[go.shape.int]", "github.com/User/repo/store"},
        {"runtime.goexit.abi0", "runtime"},
        // Scripts
        {"JS:*handle /srv/app.js:3:9", ""},
        {"py::parse:/srv/app.py", ""},
        {"py::_call:<frozen importlib._bootstrap>", ""},
    };
    struct text package = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_clear(&package);
        append_package(&package, cases[i][0]);
        if (strcmp(package.length ? text_string(&package) : "", cases[i][1]) != 0)
            fail_msg("%s gave %s", cases[i][0], text_string(&package));
    }
    text_deinit(&package);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_language_has_its_packages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
