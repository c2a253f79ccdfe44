; Packs the Windows bundle in dist into an installer that needs no administrator. docs/install.md gives the command.

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define ROOT "../.."
!searchparse /file "${ROOT}/pyproject.toml" 'version = "' VERSION '"'
!define PLACE "$LOCALAPPDATA\Programs\ANN Studio" ; fixed, so that it is never a folder of the person's own
!define PROGRAM "${PLACE}\ANN Studio.exe"
!define SHORTCUT "$SMPROGRAMS\ANN Studio.lnk"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\ANNStudio"

Name "ANN Studio"
OutFile "${ROOT}/dist/ANN-Studio-${VERSION}-setup.exe"
Unicode true
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "ANN Studio ${VERSION}"

!define MUI_ICON "${ROOT}/dist/annstudio/annstudio.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}\Contrib\Graphics\Wizard\nsis3-grey.bmp"
!define MUI_WELCOMEPAGE_TEXT "This installs ANN Studio for you alone, and needs no administrator.$\n$\nIt goes in \
    the Start menu, and its projects, models and lessons will open with a double-click."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes ANN Studio, its settings and the pretrained networks that it \
    downloaded. Your projects, models and data stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro ForFileTypes ACTION
    !insertmacro ${ACTION} annproj project
    !insertmacro ${ACTION} annmodel model
    !insertmacro ${ACTION} annlesson lesson
    ${RefreshShellIcons}
!macroend

!macro Associate SUFFIX KIND
    WriteRegStr HKCU "${CLASSES}\.${SUFFIX}" "" "ANNStudio.${KIND}"
    WriteRegStr HKCU "${CLASSES}\ANNStudio.${KIND}" "" "ANN Studio ${KIND}"
    WriteRegStr HKCU "${CLASSES}\ANNStudio.${KIND}\DefaultIcon" "" "${PLACE}\annstudio.ico"
    WriteRegStr HKCU "${CLASSES}\ANNStudio.${KIND}\shell\open\command" "" '"${PROGRAM}" "%1"'
!macroend

!macro Dissociate SUFFIX KIND
    DeleteRegKey HKCU "${CLASSES}\.${SUFFIX}"
    DeleteRegKey HKCU "${CLASSES}\ANNStudio.${KIND}"
    DeleteRegKey HKCU "Software\Microsoft\Windows\CurrentVersion\Explorer\FileExts\.${SUFFIX}" ; Explorer's own note
!macroend

!macro WaitUntilClosed FILE
    ${DoWhile} ${FileExists} "${FILE}"
        ClearErrors
        FileOpen $0 "${FILE}" a ; which fails while it runs
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "ANN Studio is open. Save your work and close it, then try again." /SD IDCANCEL IDRETRY +2
        Abort
    ${Loop}
!macroend

!macro RemoveProgram
    !insertmacro WaitUntilClosed "${PROGRAM}"
    !insertmacro WaitUntilClosed "${PLACE}\annstudio.exe"
    RMDir /r "${PLACE}\_internal"
    RMDir /r "${PLACE}\licences"
    Delete "${PROGRAM}"
    Delete "${PLACE}\annstudio.exe"
    Delete "${PLACE}\annstudio.ico"
    Delete "${PLACE}\Uninstall.exe"
!macroend

Section
    !insertmacro RemoveProgram ; an earlier version's libraries must not mix with these
    SetOutPath "${PLACE}"
    File /r "${ROOT}\dist\annstudio\*"
    WriteUninstaller "${PLACE}\Uninstall.exe"
    SetOutPath "$DOCUMENTS" ; where the shortcut starts the app
    CreateShortcut "${SHORTCUT}" "${PROGRAM}"
    !insertmacro ForFileTypes Associate

    WriteRegStr HKCU "${LISTING}" DisplayName "ANN Studio"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${PLACE}\annstudio.ico"
    WriteRegStr HKCU "${LISTING}" UninstallString '"${PLACE}\Uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"${PLACE}\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "${SHORTCUT}"
    !insertmacro ForFileTypes Dissociate
    Delete "$APPDATA\annstudio\annstudio.ini"
    RMDir /r "$LOCALAPPDATA\annstudio\Cache"
    ; These go only if they are empty, which spares unsaved work and whatever the person has put there.
    RMDir "$LOCALAPPDATA\annstudio\recovery"
    RMDir "$LOCALAPPDATA\annstudio"
    RMDir "$APPDATA\annstudio"
    RMDir "${PLACE}"
    DeleteRegKey HKCU "${LISTING}"
SectionEnd
