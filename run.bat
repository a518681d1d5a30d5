@echo off
rem Set up what is missing, then run SVR Lab. Also: run test, run lint, run build, run bench NAME.
setlocal
set FOUND=
set "PYTHONPATH=%~dp0."
set "PYTHONUTF8=1"

set INTERPRETER="%~dp0.venv\Scripts\python.exe"
set NEWEST=99
if exist "%~dp0.venv\installed-application" call :try
if defined FOUND goto launch

rem The pinned libraries have wheels up to Python 3.14, so a newer one is the last resort.
set NEWEST=14
for %%P in ("python" "py -3.14" "py -3.13" "py -3.12" "py -3.11") do if not defined FOUND call :try_named %%P
set NEWEST=99
for %%P in ("python" "py -3") do if not defined FOUND call :try_named %%P
if defined FOUND goto launch
echo SVR Lab needs Python 3.11 or newer, and none was found. 1>&2
exit /b 2

:try_named
set INTERPRETER=%~1

rem Python learnt -P in 3.11, so an older one fails here.
:try
%INTERPRETER% -P -c "import sys; sys.exit(sys.version_info.minor > %NEWEST%)" >nul 2>nul
if %errorlevel% equ 0 set FOUND=1
exit /b

:launch
%INTERPRETER% -P -m svr_lab.resources.packaging.launch %*
exit /b %errorlevel%
