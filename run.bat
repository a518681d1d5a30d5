@echo off
rem Set up what is missing, then run SVR Lab. Also: run test, run lint, run build, run bench NAME.
setlocal
set FOUND=
set "PYTHONPATH=%~dp0."
set "PYTHONUTF8=1"

set INTERPRETER="%~dp0.venv\Scripts\python.exe"
if exist "%~dp0.venv\created" call :try
if defined FOUND goto launch
set INTERPRETER=python
call :try
if defined FOUND goto launch
set INTERPRETER=py -3
call :try
if defined FOUND goto launch
echo SVR Lab needs Python 3.11 or newer, and none was found. 1>&2
exit /b 2

rem Python learnt -P in 3.11, so an older one fails here.
:try
%INTERPRETER% -P -c pass >nul 2>nul
if %errorlevel% equ 0 set FOUND=1
exit /b

:launch
%INTERPRETER% -P -m svr_lab.resources.packaging.launch %*
exit /b %errorlevel%
