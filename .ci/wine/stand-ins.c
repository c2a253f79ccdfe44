/* What Python's libraries ask of Windows 10 and Wine 8 lacks. These are for trying the app, and are never bundled. */

#define LACKING(name) __declspec(dllexport) void *name(void) { return 0; }

#ifdef bcryptprimitives /* random bytes, for libraries that are written in Rust */
unsigned char SystemFunction036(void *bytes, unsigned long count); /* RtlGenRandom */
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
#endif

#ifdef icuuc /* Qt's rarer text encodings */
LACKING(UCNV_FROM_U_CALLBACK_SUBSTITUTE) LACKING(UCNV_TO_U_CALLBACK_SUBSTITUTE) LACKING(ucnv_cbFromUWriteUChars)
LACKING(ucnv_cbToUWriteUChars) LACKING(ucnv_close) LACKING(ucnv_countAvailable) LACKING(ucnv_fromUCountPending)
LACKING(ucnv_fromUnicode) LACKING(ucnv_getAvailableName) LACKING(ucnv_getFromUCallBack) LACKING(ucnv_getMaxCharSize)
LACKING(ucnv_getName) LACKING(ucnv_getStandardName) LACKING(ucnv_getToUCallBack) LACKING(ucnv_open) LACKING(ucnv_reset)
LACKING(ucnv_setFromUCallBack) LACKING(ucnv_setToUCallBack) LACKING(ucnv_toUCountPending) LACKING(ucnv_toUnicode)
#endif

#ifdef mscms /* the screen's colour profile */
LACKING(CloseColorProfile) LACKING(GetColorProfileFromHandle) LACKING(OpenColorProfileW) LACKING(WcsCreateIccProfile)
#endif
