//! The words that C keeps for itself.

use crate::emit::names::has;

const C_WORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl \
    complex const constexpr continue default delete do double else enum errno explicit export extern false float \
    for friend goto i386 if inline int linux long main math_errhandling mutable namespace new noexcept not not_eq \
    nullptr offsetof operator or or_eq private protected public register restrict return short signed sizeof \
    static static_assert struct switch template this thread_local throw true try typedef typeid typename typeof \
    typeof_unqual union unix unreachable unsigned using virtual void volatile while xor xor_eq \
    HUGE_VAL HUGE_VALF HUGE_VALL INFINITY MAXFLOAT NAN NULL";

/// Macros of `<stdint.h>`, `<math.h>` and `<float.h>` start with one of these.
const C_MACRO_PREFIXES: &str = "DBL_ FLT_ FP_ INT8_ INT16_ INT32_ INT64_ INTMAX_ INTPTR_ INT_ LDBL_ MATH_ M_ \
    PTRDIFF_ SIG_ATOMIC_ SIZE_ UINT WCHAR_ WINT_";

/// Each also exists with the suffixes `f` and `l`.
const C_MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 \
    fabs fdim floor fma fmax fmin fmod fpclassify frexp hypot ilogb isfinite isgreater isgreaterequal isinf \
    isless islessequal islessgreater isnan isnormal isunordered ldexp lgamma llrint llround log log10 log1p log2 \
    logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round scalbln scalbn \
    signbit sin sinh sqrt tan tanh tgamma trunc";

/// Complex and traditional mathematics, with the same suffixes.
const C_MORE_MATH: &str = "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog clog10 \
    conj cpow cproj creal csin csinh csqrt ctan ctanh drem exp10 finite gamma j0 j1 jn pow10 roundeven scalb \
    significand sincos y0 y1 yn";

const C_LIBRARY: &str = "abort abs access alarm aligned_alloc alloca asctime assert atexit atof atoi atol atoll \
    bcmp bcopy bsearch bzero calloc clearerr clock close ctime dcgettext dgettext difftime div dup execl execle \
    execlp execv execve execvp exit fclose feclearexcept fegetenv fegetexceptflag fegetround feholdexcept feof \
    feraiseexcept ferror fesetenv fesetexceptflag fesetround fetestexcept feupdateenv fflush ffs ffsl ffsll fgetc \
    fgetpos fgets fopen fork fprintf fputc fputs fread free freopen fscanf fseek fsetpos ftell fwrite getc \
    getchar getenv getline gets gettext gmtime imaxabs imaxdiv index isalnum isalpha isascii isblank iscntrl \
    isdigit isgraph islower isprint ispunct isspace isupper iswalnum iswalpha iswblank iswcntrl iswdigit \
    iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit isxdigit kill labs ldiv link llabs lldiv \
    localeconv localtime longjmp malloc memchr memcmp memcpy memmove mempcpy memset mktime open pause perror \
    pipe posix_memalign printf putc putchar puts qsort raise rand random read realloc remove rename rewind \
    rindex scanf select setbuf setjmp setlocale setvbuf signal signgam sleep snprintf sprintf srand sscanf stat \
    stderr stdin stdout stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strerror \
    strfmon strftime strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr \
    strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm system time tmpfile tmpnam toascii \
    tolower toupper towlower towupper ungetc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wait write";

/// What else `<stdio.h>` declares, which a test includes.
const C_STDIO: &str = "BUFSIZ FILE FILENAME_MAX FOPEN_MAX L_ctermid L_tmpnam P_tmpdir SEEK_CUR SEEK_END SEEK_SET \
    TMP_MAX ctermid dprintf fdopen fileno flockfile fmemopen fpos_t fseeko ftello getdelim getw off_t pclose popen \
    putw ssize_t tempnam va_list";

pub fn is_reserved(word: &str, is_function: bool) -> bool {
    let is_type = word.ends_with("_t")
        && (word.starts_with("int")
            || word.starts_with("uint")
            || has("double_t float_t max_align_t nullptr_t ptrdiff_t size_t wchar_t", word));
    let is_in_library =
        || has(C_LIBRARY, word) || has(C_STDIO, word) || has_for_any_precision(C_MORE_MATH, word);
    is_type
        || has(C_WORDS, word)
        || has_for_any_precision(C_MATH, word)
        || is_c_macro(word)
        || (is_function && is_in_library())
}

fn has_for_any_precision(list: &str, word: &str) -> bool {
    has(list, word) || word.strip_suffix(['f', 'l']).is_some_and(|stem| has(list, stem))
}

/// No such macro ends in an underscore or a lone digit after one, so suffixes make a name free.
fn is_c_macro(word: &str) -> bool {
    let suffixed = word.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('_')
        && !has("M_PI_2 M_PI_4 M_SQRT1_2", word);
    let is_error = word.len() > 2
        && word.starts_with('E')
        && word.bytes().all(|letter| matches!(letter, b'A'..=b'Z' | b'0'..=b'9'));
    is_error
        || (!suffixed && C_MACRO_PREFIXES.split_ascii_whitespace().any(|prefix| word.starts_with(prefix)))
}
