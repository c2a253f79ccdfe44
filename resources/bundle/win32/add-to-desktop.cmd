@echo off
rem Puts ANN Studio in this user's Start menu and makes its files open in it. With --remove, undoes that.
setlocal
set "PROGRAM=%~dp0ANN Studio.exe"
set "SHORTCUT=%APPDATA%\Microsoft\Windows\Start Menu\Programs\ANN Studio.lnk"
set "CLASSES=HKCU\Software\Classes"

if "%~1"=="--remove" (
    del "%SHORTCUT%"
    for %%K in (.annproj .annmodel .annlesson ANNStudio.File) do reg delete "%CLASSES%\%%K" /f
    exit /b
)
reg add "%CLASSES%\ANNStudio.File" /f /ve /d "ANN Studio file"
reg add "%CLASSES%\ANNStudio.File\DefaultIcon" /f /ve /d "%PROGRAM%,0"
reg add "%CLASSES%\ANNStudio.File\shell\open\command" /f /ve /d "\"%PROGRAM%\" \"%%1\""
for %%K in (.annproj .annmodel .annlesson) do reg add "%CLASSES%\%%K" /f /ve /d ANNStudio.File
powershell -NoProfile -Command "$s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:SHORTCUT); $s.TargetPath = $env:PROGRAM; $s.Save()"
