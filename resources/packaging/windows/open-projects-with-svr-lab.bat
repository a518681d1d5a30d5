@echo off
rem Make SVR Lab open this user's .svrlab files. Run it again after moving the folder. With --remove, undo that.
setlocal
set "CLASSES=HKCU\Software\Classes"
if "%~1"=="--remove" goto remove

reg add "%CLASSES%\.svrlab" /ve /d SVRLab.Project /f >nul
reg add "%CLASSES%\SVRLab.Project" /ve /d "SVR Lab project" /f >nul
reg add "%CLASSES%\SVRLab.Project\DefaultIcon" /ve /d "%~dp0svr-lab.exe,0" /f >nul
set "PROGRAM=%~dp0svr-lab.exe"
rem Expanded late, so that the prompt never reads the inner quotes or the characters of the path.
setlocal EnableDelayedExpansion
reg add "%CLASSES%\SVRLab.Project\shell\open\command" /ve /d "\"!PROGRAM!\" \"%%1\"" /f >nul
if errorlevel 1 exit /b 1
echo SVR Lab opens .svrlab files.
exit /b

:remove
reg delete "%CLASSES%\.svrlab" /f >nul
reg delete "%CLASSES%\SVRLab.Project" /f >nul
echo SVR Lab no longer opens .svrlab files.
